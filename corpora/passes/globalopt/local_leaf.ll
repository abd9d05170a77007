; fires: glob.local
; not if: %r = load => call void @f2()  %r = load
; not if: store i32 %x, ptr @g => store atomic i32 %x, ptr @g seq_cst, align 4
@g = internal global i32 0

define i32 @f(i32 %x) {
  store i32 %x, ptr @g
  %r = load i32, ptr @g
  ret i32 %r
}

declare void @f2()
