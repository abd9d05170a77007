; The load of the whole struct misses the earlier store to one field.
; calls: @get()
@g = global { i32, i32 } { i32 1, i32 7 }
@seen = internal global i32 2

define i32 @get() {
  %r = load i32, ptr @seen
  ret i32 %r
}
