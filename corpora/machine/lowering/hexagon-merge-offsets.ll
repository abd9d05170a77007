; What merge-offsets.ll leaves out for Hexagon.

@from = global [4 x i16] [i16 1, i16 -2, i16 3, i16 4]
@to = global [4 x i32] zeroinitializer

define i32 @absolute(i32 %x) {
  %half = load i16, ptr getelementptr (i16, ptr @from, i32 1)
  %r = sext i16 %half to i32
  store i32 %x, ptr getelementptr (i32, ptr @to, i32 2)
  ret i32 %r
}
