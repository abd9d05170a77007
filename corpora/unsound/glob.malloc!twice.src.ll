; The allocation runs twice, and both blocks become one global.
; calls: @run()
@g = internal global ptr null

define void @init(i32 %k) {
  %p = call ptr @malloc(i64 4)
  store i32 %k, ptr %p
  store ptr %p, ptr @g
  ret void
}

define i32 @run() {
  call void @init(i32 1)
  %p = load ptr, ptr @g
  call void @init(i32 2)
  %r = load i32, ptr %p
  ret i32 %r
}

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
