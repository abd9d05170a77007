source_filename = "<stdin>"

define bfloat @f(bfloat %x0, bfloat %x1) {
  %1 = fneg nsz bfloat %x0
  %t1 = fdiv nsz bfloat %1, %x1
  ret bfloat %t1
}
