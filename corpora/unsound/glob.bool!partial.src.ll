; A store of one byte is taken for a store of the whole.
; calls: @set() @get()
@g = internal global i32 256

define void @set() {
  store i8 1, ptr @g
  ret void
}

define i32 @get() {
  %r = load i32, ptr @g
  ret i32 %r
}
