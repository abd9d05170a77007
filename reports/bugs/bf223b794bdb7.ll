
define bfloat @f(bfloat %x0, bfloat %x1) {
  %t0 = fdiv bfloat %x0, %x1
  %t1 = fneg nsz bfloat %t0
  ret bfloat %t1
}
