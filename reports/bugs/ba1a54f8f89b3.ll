
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @f(ptr %x0, ptr %x1) {
  call void @llvm.memcpy.p0.p0.i64(ptr %x1, ptr %x0, i64 8, i1 false)
  ret void
}
