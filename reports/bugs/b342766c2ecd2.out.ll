source_filename = "<stdin>"

@variable0 = global [16 x i8] c"\07\FF\80\80\00\80\01\00\08\B4\03\00\FF\03\AE ", align 16

declare void @llvm.memcpy.p0.p0.i64(ptr captures(none) noalias writeonly, ptr captures(none) noalias readonly, i64, i1 immarg) #0

define void @f(ptr %x0) {
  %1 = load i64, ptr @variable0, align 16
  store i64 %1, ptr %x0, align 1
  ret void
}

attributes #0 = { memory(argmem: readwrite) nocallback nofree nounwind willreturn }
