source_filename = "<stdin>"

define range(i8 -128, 1) i8 @f(i8 %x0) {
  %t0 = icmp sle i8 0, %x0
  %t1 = select i1 %t0, i8 0, i8 %x0
  ret i8 %t1
}
