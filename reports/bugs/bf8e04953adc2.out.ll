source_filename = "<stdin>"

define ptr @f(ptr %x0, i64 %x1, i64 %x2) {
  %t2 = getelementptr nusw i8, ptr %x0, i64 %x2
  ret ptr %t2
}
