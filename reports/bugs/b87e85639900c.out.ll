source_filename = "<stdin>"

define half @f(half %x0, half %x1, half %x2) {
  %t1 = call ninf half @llvm.copysign.f16(half %x2, half %x0)
  ret half %t1
}

declare half @llvm.copysign.f16(half, half) #0

attributes #0 = { memory(none) nocallback nofree nosync nounwind speculatable willreturn }
