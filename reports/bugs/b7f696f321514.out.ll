source_filename = "<stdin>"

declare half @llvm.fabs.f16(half) #0

define half @f(half %x0) {
  %t0 = call nsz half @llvm.fabs.f16(half %x0)
  ret half %t0
}

attributes #0 = { memory(none) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn }
