; @first cannot be evaluated and @second is folded, so @first sees its store early.
; calls: @get()
@x = internal global i32 1
@seen = internal global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 100, ptr @first, ptr null }, { i32, ptr, ptr } { i32 200, ptr @second, ptr null }]

define internal void @first() {
  %v = load i32, ptr @x
  store i32 %v, ptr @seen
  %ignored = call i32 @putchar(i32 10)
  ret void
}

define internal void @second() {
  store i32 2, ptr @x
  ret void
}

define i32 @get() {
  %r = load i32, ptr @seen
  ret i32 %r
}

declare i32 @putchar(i32)
