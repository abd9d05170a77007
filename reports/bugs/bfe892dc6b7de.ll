
define ptr @f(ptr %x0, ptr %x1) {
  %t0 = ptrtoint ptr %x0 to i64
  %t1 = ptrtoint ptr %x1 to i64
  %t2 = icmp eq i64 %t0, %t1
  %t3 = select i1 %t2, ptr %x0, ptr %x1
  ret ptr %t3
}
