define i128 @f(i128 %x, i128 %y) {
  %r = add i128 %x, %y
  ret i128 %r
}
