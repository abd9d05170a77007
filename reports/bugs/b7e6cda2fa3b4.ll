
define i8 @f(i8 %x0, i8 %x1, i8 %x2) {
b0:
  br label %b1

b1:
  %t0 = phi i8 [ %x0, %b0 ], [ %t3, %b1 ]
  %t1 = phi i8 [ %x2, %b0 ], [ %t2, %b1 ]
  %t2 = add i8 %x1, %t1
  %t3 = add i8 %t0, 1
  %t4 = icmp ule i8 %t3, 1
  br i1 %t4, label %b1, label %b2

b2:
  ret i8 %t1
}
