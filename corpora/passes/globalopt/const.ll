; fires: glob.const
; gives: ret i32 6
; lacks: @g =
; not if: store i32 5 => store i32 %x
; not if: store i32 5 => store i8 5
; not if: ret void => call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 4, i1 false)  ret void
@g = internal global i32 5

define void @reset(i32 %x) {
  store i32 5, ptr @g
  %same = load i32, ptr @g
  store i32 %same, ptr @g
  ret void
}

define i32 @get() {
  %v = load i32, ptr @g
  %r = add i32 %v, 1
  ret i32 %r
}
