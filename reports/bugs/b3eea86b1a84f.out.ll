source_filename = "<stdin>"

declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1) #0

define i1 @f(i1 %x0, i1 %x1) {
  %t01 = mul nuw nsw i1 %x0, %x1
  %1 = insertvalue { i1, i1 } { i1 undef, i1 false }, i1 %t01, 0
  %t1 = extractvalue { i1, i1 } %1, 1
  ret i1 %t1
}

attributes #0 = { memory(none) nofree nosync nounwind speculatable willreturn }
