
@variable0 = global [16 x i8] c"\07\FF\80\80\00\80\01\00\08\B4\03\00\FF\03\AE ", align 16

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @f(ptr %x0) {
  call void @llvm.memcpy.p0.p0.i64(ptr %x0, ptr @variable0, i64 8, i1 false)
  ret void
}
