; fires: glob.null-trap
; lacks: @g =
; not if: @get() { => @get() null_pointer_is_valid {
; not if: @v = => @v = thread_local
; not if: %r = load i16 => %r = load volatile i16
; not if: global ptr null => global ptr @get
; not if: ret void => store ptr @set, ptr @g  ret void
@v = global [2 x i16] [i16 1, i16 2]
@g = internal global ptr null

define void @set() {
  store ptr @v, ptr @g
  ret void
}

define i16 @get() {
  %p = load ptr, ptr @g
  %second = getelementptr inbounds i16, ptr %p, i64 1
  %r = load i16, ptr %second
  ret i16 %r
}
