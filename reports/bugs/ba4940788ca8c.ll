
define half @f(half %x0, half %x1) {
  %t0 = fdiv half %x1, %x0
  %t1 = fneg nsz half %t0
  ret half %t1
}
