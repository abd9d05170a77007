; The load of the whole struct misses the earlier store to one field.
; calls: @get()
@g = global { i32, i32 } { i32 1, i32 2 }
@seen = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 7, ptr getelementptr ({ i32, i32 }, ptr @g, i64 0, i32 1)
  %whole = load { i32, i32 }, ptr @g
  %field = extractvalue { i32, i32 } %whole, 1
  store i32 %field, ptr @seen
  ret void
}

define i32 @get() {
  %r = load i32, ptr @seen
  ret i32 %r
}
