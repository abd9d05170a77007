; a - (0 - b) is a + b, but nsw does not carry over.

define i32 @src(i32 %a, i32 %b) {
  %neg = sub i32 0, %b
  %diff = sub nsw i32 %a, %neg
  ret i32 %diff
}

define i32 @tgt(i32 %a, i32 %b) {
  %sum = add nsw i32 %a, %b
  ret i32 %sum
}
