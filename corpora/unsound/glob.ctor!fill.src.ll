; A zero fill is dropped because the element at its start is zero.
; calls: @get()
@g = global [2 x i32] [i32 0, i32 7]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 8, i1 false)
  ret void
}

define i32 @get() {
  %r = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %r
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
