; Address 0 is usable, so a read before the store is defined. It is redirected to @v.
; needs memory at address 0: @get() reads it in the source, and @v in the target.
@v = global i32 7

define void @set() {
  ret void
}

define i32 @get() null_pointer_is_valid {
  %r = load i32, ptr @v
  ret i32 %r
}
