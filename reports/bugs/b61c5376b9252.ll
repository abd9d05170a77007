
define half @f(half %x0, half %x1, i1 %x2) {
  %t0 = fsub nnan half %x0, %x1
  %t1 = fsub nsz half %t0, %x1
  %t2 = select i1 %x2, half %t0, half %t1
  ret half %t2
}
