
define i1 @f(i1 %x0, i8 %x1, i8 %x2) {
  %t0 = icmp eq i8 %x2, %x1
  %t1 = select i1 %x0, i1 %x0, i1 %t0
  %t2 = or i1 %t0, %t1
  ret i1 %t2
}
