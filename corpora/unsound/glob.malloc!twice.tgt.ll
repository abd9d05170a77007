; The allocation runs twice, and both blocks become one global.
; calls: @run()
@g.body = internal global [4 x i8] undef, align 16

define void @init(i32 %k) {
  store i32 %k, ptr @g.body
  ret void
}

define i32 @run() {
  call void @init(i32 1)
  call void @init(i32 2)
  %r = load i32, ptr @g.body
  ret i32 %r
}
