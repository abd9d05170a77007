source_filename = "<stdin>"

define i8 @f(i8 %x0, i8 %x1, i8 %x2) {
b0:
  br label %b1

b1:
  br i1 false, label %b1, label %b2

b2:
  %0 = add i8 %x0, 1
  %umax = call i8 @llvm.umax.i8(i8 %0, i8 2)
  %1 = add i8 %umax, -1
  %2 = sub i8 %1, %x0
  %3 = mul i8 %x1, %2
  %4 = add i8 %x2, %3
  ret i8 %4
}

declare i8 @llvm.umax.i8(i8, i8) #0

attributes #0 = { memory(none) nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn }
