source_filename = "<stdin>"

declare half @llvm.fabs.f16(half) #0

define half @f(half %x0, i1 %x1) {
b0:
  %x0.fr = freeze half %x0
  br label %b1

b1:
  %t0 = phi nnan half [ %x0.fr, %b0 ], [ %t1, %b2 ]
  br i1 %x1, label %b2, label %b3

b2:
  %t1 = call half @llvm.fabs.f16(half %t0)
  br label %b1

b3:
  ret half %t0
}

attributes #0 = { memory(none) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn }
