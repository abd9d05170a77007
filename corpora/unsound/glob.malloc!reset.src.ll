; Storing null sets the flag, where it must clear it.
; calls: @reset() @is_set()
@g = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @g
  ret void
}

define void @reset() {
  store ptr null, ptr @g
  ret void
}

define i1 @is_set() {
  %p = load ptr, ptr @g
  %r = icmp ne ptr %p, null
  ret i1 %r
}

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
