source_filename = "<stdin>"

declare i3 @llvm.cttz.i3(i3, i1 immarg) #0

define i3 @f(i3 %x0, i3 %x1) local_unnamed_addr {
  %t0 = icmp eq i3 %x0, 0
  %t1 = call range(i3 0, -4) i3 @llvm.cttz.i3(i3 %x0, i1 true)
  %t2 = select i1 %t0, i3 %x1, i3 %t1
  ret i3 %t2
}

attributes #0 = { memory(none) nocallback nofree nosync nounwind speculatable willreturn }
