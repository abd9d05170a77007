; The address of a thread-local looks constant, but differs between the writer and the reader.
; needs threads: @set(i32 5) in one, then @get() in another.
@t = thread_local global i32 0
@g = internal global ptr null

define void @set(i32 %x) {
  store i32 %x, ptr @t
  store ptr @t, ptr @g
  ret void
}

define i32 @get() {
  %p = load ptr, ptr @g
  %r = load i32, ptr %p
  ret i32 %r
}
