source_filename = "<stdin>"

define bfloat @f(bfloat %x0) {
  %1 = fneg ninf bfloat %x0
  %t1 = fdiv ninf bfloat %1, %x0
  ret bfloat %t1
}
