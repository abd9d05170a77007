; An offset that only legalising brings next to its symbol.

@bytes = global [4 x i8] c"abcd"

define i8 @x86.offset(i64 %x) {
  %w = zext i64 %x to i128
  %h = lshr i128 %w, 64
  %z = trunc i128 %h to i64
  %n = or i64 %z, 3
  %p = getelementptr i8, ptr @bytes, i64 %n
  %home = alloca ptr
  store ptr %p, ptr %home
  %q = load ptr, ptr %home
  %r = load i8, ptr %q
  ret i8 %r
}
