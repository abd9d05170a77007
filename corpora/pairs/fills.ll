; LLVM drops a `memset` of undef, whose bytes need not be alike.

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; expect: unknown
define void @src_undef_dropped(ptr %p) {
  store i16 256, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 undef, i64 2, i1 false)
  ret void
}
define void @tgt_undef_dropped(ptr %p) {
  store i16 256, ptr %p
  ret void
}

; expect: refuted
define void @src_value_dropped(ptr %p, i8 %x) {
  store i16 256, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 %x, i64 2, i1 false)
  ret void
}
define void @tgt_value_dropped(ptr %p, i8 %x) {
  store i16 256, ptr %p
  ret void
}
