; Storing null sets the flag, where it must clear it.
; calls: @reset() @is_set()
@g.init = internal global i1 false
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i1 true, ptr @g.init
  ret void
}

define void @reset() {
  store i1 true, ptr @g.init
  ret void
}

define i1 @is_set() {
  %r = load i1, ptr @g.init
  ret i1 %r
}
