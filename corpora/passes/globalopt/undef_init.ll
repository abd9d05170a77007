; fires: glob.undef-init
; gives: ret ptr @v
; not if: ptr undef => ptr null
; not if: @v = => @v = thread_local
; not if: store ptr @v => store ptr %p
; not if: store ptr @v => store ptr poison
; not if: ret void => store i8 0, ptr @g  ret void
@v = global i8 0
@g = internal global ptr undef

define void @set(ptr %p) {
  store ptr @v, ptr @g
  ret void
}

define ptr @get() {
  %r = load ptr, ptr @g
  ret ptr %r
}
