
define <4 x i8> @f(ptr %x0, ptr %x1, i8 %x2, ptr %x3, <4 x i8> %x4) {
  %t0 = load <4 x i8>, ptr %x0, align 4
  %t1 = load i8, ptr %x0, align 1
  %t2 = icmp uge i8 %x2, %t1
  %t3 = select i1 %t2, ptr %x1, ptr %x3
  store <4 x i8> %x4, ptr %t3, align 1
  ret <4 x i8> %t0
}
