; The store reaches one thread, and the initialiser all of them.
; needs threads: @get() in a thread that did not run the constructor.
@t = thread_local global i32 1

define i32 @get() {
  %r = load i32, ptr @t
  ret i32 %r
}
