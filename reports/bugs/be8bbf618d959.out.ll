source_filename = "<stdin>"

define i8 @f(i8 %x0, i8 %x1, i1 %x2, i8 %x3) {
  %t2.v = select i1 %x2, i8 %x1, i8 %x3
  %t2 = udiv i8 %x0, %t2.v
  ret i8 %t2
}
