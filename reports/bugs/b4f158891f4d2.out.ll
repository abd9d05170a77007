source_filename = "<stdin>"

declare void @llvm.memset.p0.i64(ptr captures(none) writeonly, i8, i64, i1 immarg) #0

define i16 @f(ptr %x0, i8 %x1) local_unnamed_addr {
  call void @llvm.memset.p0.i64(ptr %x0, i8 %x1, i64 12, i1 false)
  %1 = zext i8 %x1 to i16
  %2 = shl i16 %1, 8
  %3 = or i16 %1, %2
  ret i16 %3
}

attributes #0 = { memory(argmem: write) nocallback nofree nounwind willreturn }
