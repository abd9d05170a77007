; A store of one byte is taken for a store of the whole.
; calls: @set() @get()
@g = internal global i1 false

define void @set() {
  store i1 true, ptr @g
  ret void
}

define i32 @get() {
  %b = load i1, ptr @g
  %r = select i1 %b, i32 1, i32 256
  ret i32 %r
}
