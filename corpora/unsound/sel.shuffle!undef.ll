; An undef condition still picks one of the arms, but an undefined mask lane gives poison.
define <2 x i4> @src(<2 x i4> %x, <2 x i4> %y) {
  %r = select <2 x i1> <i1 undef, i1 false>, <2 x i4> %x, <2 x i4> %y
  ret <2 x i4> %r
}

define <2 x i4> @tgt(<2 x i4> %x, <2 x i4> %y) {
  %r = shufflevector <2 x i4> %x, <2 x i4> %y, <2 x i32> <i32 poison, i32 3>
  ret <2 x i4> %r
}
