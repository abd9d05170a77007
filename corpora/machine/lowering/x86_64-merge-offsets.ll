; An offset that only legalising brings next to its symbol.

@bytes = global [4 x i8] c"abcd"

define i8 @x86.offset(i1 %c) {
  %wide = zext i64 ptrtoint (ptr @bytes to i64) to i128
  %sum = add i128 %wide, 3
  %both = select i1 %c, i128 %sum, i128 %wide
  %address = trunc i128 %both to i64
  %p = inttoptr i64 %address to ptr
  %r = load i8, ptr %p
  ret i8 %r
}
