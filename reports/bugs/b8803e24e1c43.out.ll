source_filename = "<stdin>"

declare <2 x i4> @llvm.fshr.v2i4(<2 x i4>, <2 x i4>, <2 x i4>) #0

define <2 x i4> @f(<2 x i4> %x0, <2 x i4> %x1) {
  %t0 = call <2 x i4> @llvm.fshl.v2i4(<2 x i4> %x0, <2 x i4> %x1, <2 x i4> <i4 0, i4 1>)
  ret <2 x i4> %t0
}

declare <2 x i4> @llvm.fshl.v2i4(<2 x i4>, <2 x i4>, <2 x i4>) #0

attributes #0 = { memory(none) nofree nosync nounwind speculatable willreturn }
