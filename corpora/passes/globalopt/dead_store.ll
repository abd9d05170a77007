; fires: glob.dead-store
; lacks: @g =
; not if: ret void => %r = load i8, ptr @g  ret void
; not if: (ptr @g, ptr %from => (ptr %from, ptr @g
; not if: [4 x i16] => [4 x ptr]
; not if: i64 8, i1 false => i64 8, i1 true
@g = internal global [4 x i16] zeroinitializer

define void @f(i16 %x, i64 %i, ptr %from) {
  %p = getelementptr inbounds i16, ptr @g, i64 %i
  store i16 %x, ptr %p
  call void @llvm.memset.p0.i64(ptr @g, i8 1, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %from, i64 4, i1 false)
  ret void
}
