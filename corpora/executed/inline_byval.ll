define i8 @keep_bump(ptr byval(i8) align 4 %copy) {
  %old = load i8, ptr %copy, align 4
  %new = add i8 %old, 1
  store i8 %new, ptr %copy
  ret i8 %new
}

; The caller's byte stays as it is.
define i8 @by_value(ptr %p) {
  %r = call i8 @keep_bump(ptr byval(i8) align 4 %p)
  ret i8 %r
}
