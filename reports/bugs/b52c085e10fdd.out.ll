source_filename = "<stdin>"

define half @f(i1 %x0, half %x1, half %x2) local_unnamed_addr {
  %t0 = fdiv nnan half %x1, %x2
  %t1 = select nsz i1 %x0, half 0xH3C00, half %x2
  %t2 = fdiv half %t0, %t1
  ret half %t2
}
