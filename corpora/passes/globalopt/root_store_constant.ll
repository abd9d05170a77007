; Only what may be the last pointer to a block stays.
; fires: glob.root-store
; gives: store ptr %kept, ptr @g
; gives: (ptr @g, ptr @variable
; lacks: store ptr null
; lacks: call void @llvm.memset
; lacks: ptr @constant
@g = internal global [2 x ptr] zeroinitializer
@constant = constant [2 x ptr] zeroinitializer
@variable = global [2 x ptr] zeroinitializer

define void @f(ptr %kept) {
  store ptr null, ptr @g
  call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr @constant, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr @variable, i64 16, i1 false)
  store ptr %kept, ptr @g
  ret void
}
