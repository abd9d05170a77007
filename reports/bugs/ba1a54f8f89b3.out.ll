source_filename = "<stdin>"

declare void @llvm.memcpy.p0.p0.i64(ptr captures(none) noalias writeonly, ptr captures(none) noalias readonly, i64, i1 immarg) #0

define void @f(ptr %x0, ptr %x1) {
  %1 = load i64, ptr %x0, align 1
  store i64 %1, ptr %x1, align 1
  ret void
}

attributes #0 = { memory(argmem: readwrite) nocallback nofree nounwind willreturn }
