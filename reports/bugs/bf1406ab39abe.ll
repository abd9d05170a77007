
define half @f(ptr %x0) {
  %t0 = load half, ptr %x0, align 1
  %t1 = load i8, ptr %x0, align 1
  store i8 %t1, ptr %x0, align 1
  ret half %t0
}
