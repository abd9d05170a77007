; A constructor runs once, so it may read before it writes.
; fires: glob.local
; gives: store i32 7, ptr %
; not if: define internal => define
; not if: declare void @use(i32) => declare void @use(i32)  define void @again() { call void @start()  ret void }
@g = internal global i32 7
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal void @start() {
  %old = load i32, ptr @g
  call void @use(i32 %old)
  %new = add i32 %old, 1
  store i32 %new, ptr @g
  %now = load i32, ptr @g
  call void @use(i32 %now)
  ret void
}

declare void @use(i32)
