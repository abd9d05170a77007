; The store reaches one thread, and the initialiser all of them.
; needs threads: @get() in a thread that did not run the constructor.
@t = thread_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @t
  ret void
}

define i32 @get() {
  %r = load i32, ptr @t
  ret i32 %r
}
