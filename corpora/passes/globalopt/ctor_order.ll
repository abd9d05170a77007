; The list is not in the order of priorities. @last stays, since @middle does.
; fires: glob.ctor
; gives: @x = global i32 1
; gives: [2 x { i32, ptr, ptr }]
; not if: i32 100 => i32 250
@x = global i32 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 300, ptr @last, ptr null }, { i32, ptr, ptr } { i32 200, ptr @middle, ptr null }, { i32, ptr, ptr } { i32 100, ptr @first, ptr null }]

define internal void @first() {
  store i32 1, ptr @x
  ret void
}

define internal void @middle() {
  call void @use()
  ret void
}

define internal void @last() {
  store i32 3, ptr @x
  ret void
}

declare void @use()
