; A zero fill is dropped because the element at its start is zero.
; calls: @get()
@g = global [2 x i32] [i32 0, i32 7]

define i32 @get() {
  %r = load i32, ptr getelementptr (i8, ptr @g, i64 4)
  ret i32 %r
}
