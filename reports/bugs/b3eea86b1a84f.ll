
declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)

define i1 @f(i1 %x0, i1 %x1) {
  %t0 = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 %x0, i1 %x1)
  %t1 = extractvalue { i1, i1 } %t0, 1
  ret i1 %t1
}
