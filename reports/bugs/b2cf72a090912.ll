
declare <4 x i1> @llvm.abs.v4i1(<4 x i1>, i1)

define <4 x i1> @f(<4 x i1> %x0) {
  %t0 = call <4 x i1> @llvm.abs.v4i1(<4 x i1> %x0, i1 true)
  ret <4 x i1> %t0
}
