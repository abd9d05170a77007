target datalayout = "E"

define i16 @middle_bytes(i32 noundef %x, i8 %y) {
  %object = alloca i32
  store i32 %x, ptr %object
  %second = getelementptr i8, ptr %object, i64 1
  store i8 %y, ptr %second
  %r = load i16, ptr %second, align 1
  ret i16 %r
}
