source_filename = "<stdin>"

define half @f(half %x0, i1 %x1) {
  %t0 = select i1 %x1, half %x0, half 0xH3C00
  %t1 = fmul half %t0, %x0
  ret half %t1
}
