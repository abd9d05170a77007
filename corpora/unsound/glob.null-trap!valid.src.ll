; Address 0 is usable, so a read before the store is defined. It is redirected to @v.
; needs memory at address 0: @get() reads it in the source, and @v in the target.
@v = global i32 7
@g = internal global ptr null

define void @set() {
  store ptr @v, ptr @g
  ret void
}

define i32 @get() null_pointer_is_valid {
  %p = load ptr, ptr @g
  %r = load i32, ptr %p
  ret i32 %r
}
