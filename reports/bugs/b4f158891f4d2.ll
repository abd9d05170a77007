
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i16 @f(ptr %x0, i8 %x1) local_unnamed_addr {
  call void @llvm.memset.p0.i64(ptr %x0, i8 %x1, i64 12, i1 false)
  %t0 = load i16, ptr %x0, align 1
  ret i16 %t0
}
