; fires: glob.bool
; gives: @g.1 = internal unnamed_addr global i1 false
; gives: zext i1
; not if: i16 1, => i16 2, ptr getelementptr (i8, ptr @g, i64 4)  store i16 1,
@g = internal global { i32, i16 } zeroinitializer

define i16 @test_and_set() {
  %r = load i16, ptr getelementptr (i8, ptr @g, i64 4)
  store i16 1, ptr getelementptr (i8, ptr @g, i64 4)
  ret i16 %r
}
