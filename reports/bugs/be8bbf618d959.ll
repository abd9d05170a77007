
define i8 @f(i8 %x0, i8 %x1, i1 %x2, i8 %x3) {
  %t0 = udiv i8 %x0, %x1
  %t1 = udiv i8 %x0, %x3
  %t2 = select i1 %x2, i8 %t0, i8 %t1
  ret i8 %t2
}
