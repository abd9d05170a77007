source_filename = "<stdin>"

define half @f(half %x0, half %x1) {
  %t0 = call nsz half @llvm.minimum.f16(half %x1, half %x0)
  ret half %t0
}

declare half @llvm.minimum.f16(half, half) #0

attributes #0 = { memory(none) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn }
