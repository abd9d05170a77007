source_filename = "<stdin>"

define half @f(half %x0, half %x1) {
  %1 = fneg ninf half %x0
  %t1 = fmul ninf half %x1, %1
  ret half %t1
}
