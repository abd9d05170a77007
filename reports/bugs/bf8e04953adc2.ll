
define ptr @f(ptr %x0, i64 %x1, i64 %x2) {
  %t0 = getelementptr i8, ptr %x0, i64 %x1
  %t1 = sub i64 %x2, %x1
  %t2 = getelementptr inbounds i8, ptr %t0, i64 %t1
  ret ptr %t2
}
