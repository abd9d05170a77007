
define half @f(half %x0, half %x1) {
  %t0 = fmul half %x1, %x0
  %t1 = fneg ninf half %t0
  ret half %t1
}
