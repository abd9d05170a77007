
declare i3 @llvm.cttz.i3(i3, i1)

define i3 @f(i3 %x0, i3 %x1) local_unnamed_addr {
  %t0 = icmp ult i3 %x0, 1
  %t1 = call i3 @llvm.cttz.i3(i3 %x0, i1 false)
  %t2 = select i1 %t0, i3 %x1, i3 %t1
  ret i3 %t2
}
