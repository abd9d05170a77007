
define bfloat @f(bfloat %x0) {
  %t0 = fdiv bfloat %x0, %x0
  %t1 = fneg ninf bfloat %t0
  ret bfloat %t1
}
