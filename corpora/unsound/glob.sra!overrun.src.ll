; Index 2 of field 0 reaches field 1, which has become another global.
; calls: @set(i32 5) @get(i64 2)
@g = internal global { [2 x i32], i32 } { [2 x i32] [i32 1, i32 2], i32 3 }

define void @set(i32 %x) {
  store i32 %x, ptr getelementptr ({ [2 x i32], i32 }, ptr @g, i64 0, i32 1)
  ret void
}

define i32 @get(i64 %i) {
  %p = getelementptr { [2 x i32], i32 }, ptr @g, i64 0, i32 0, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}
