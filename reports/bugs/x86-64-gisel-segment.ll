@g = dso_local thread_local global i64 0

define i64 @f() {
  %r = load i64, ptr @g
  ret i64 %r
}
