
define half @f(half %x0, i1 %x1) {
  %t0 = fmul half %x0, %x0
  %t1 = select i1 %x1, half %t0, half %x0
  ret half %t1
}
