; fires: glob.null-trap
; gives: call void @handler(ptr @handler)
; gives: call void @handler(ptr %p)
@g = internal global ptr null

define void @set() {
  store ptr @handler, ptr @g
  ret void
}

define void @notify() {
  %p = load ptr, ptr @g
  call void @handler(ptr %p)
  call void %p(ptr %p)
  ret void
}

declare void @handler(ptr)
