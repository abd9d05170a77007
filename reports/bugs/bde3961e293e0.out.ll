source_filename = "<stdin>"

declare float @llvm.fabs.f32(float) #0

define float @f(half %x0) {
  %1 = call half @llvm.fabs.f16(half %x0)
  %t1 = fpext half %1 to float
  ret float %t1
}

declare half @llvm.fabs.f16(half) #0

attributes #0 = { memory(none) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn }
