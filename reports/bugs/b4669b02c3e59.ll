
define <3 x i4> @f() {
  %t0 = bitcast <2 x i6> <i6 1, i6 1> to <3 x i4>
  ret <3 x i4> %t0
}
