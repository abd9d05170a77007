
define <3 x i128> @f() {
  %t0 = bitcast <4 x i96> <i96 1, i96 1, i96 1, i96 1> to <3 x i128>
  ret <3 x i128> %t0
}
