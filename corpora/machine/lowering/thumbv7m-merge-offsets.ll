; An offset below its symbol is selected as a subtraction.

@first = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@second = global [4 x i32] [i32 5, i32 6, i32 7, i32 8]

define i32 @below(i1 %c) {
  %a = getelementptr i8, ptr @first, i32 -8
  %b = getelementptr i8, ptr @second, i32 -4
  %before = select i1 %c, ptr %a, ptr %b
  %at = getelementptr i8, ptr %before, i32 12
  %r = load i32, ptr %at
  ret i32 %r
}
