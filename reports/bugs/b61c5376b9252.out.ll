source_filename = "<stdin>"

define half @f(half %x0, half %x1, i1 %x2) {
  %t0 = fsub nnan half %x0, %x1
  %t1 = select i1 %x2, half 0xH0000, half %x1
  %t2 = fsub nsz half %t0, %t1
  ret half %t2
}
