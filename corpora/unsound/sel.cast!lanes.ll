; The casts change the number of lanes, so the condition does not fit their operands: the target is ill-typed.
define <2 x i8> @src(<2 x i1> %c, <4 x i4> %n, <4 x i4> %m) {
  %a = bitcast <4 x i4> %n to <2 x i8>
  %b = bitcast <4 x i4> %m to <2 x i8>
  %r = select <2 x i1> %c, <2 x i8> %a, <2 x i8> %b
  ret <2 x i8> %r
}

define <2 x i8> @tgt(<2 x i1> %c, <4 x i4> %n, <4 x i4> %m) {
  %s = select <2 x i1> %c, <4 x i4> %n, <4 x i4> %m
  %r = bitcast <4 x i4> %s to <2 x i8>
  ret <2 x i8> %r
}
