; Index 2 of field 0 reaches field 1, which has become another global.
; calls: @set(i32 5) @get(i64 2)
@g.1 = internal global i32 3, align 16
@g.0 = internal global [2 x i32] [i32 1, i32 2], align 16

define void @set(i32 %x) {
  store i32 %x, ptr @g.1
  ret void
}

define i32 @get(i64 %i) {
  %p = getelementptr [2 x i32], ptr @g.0, i64 0, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}
