
declare half @llvm.fabs.f16(half)

define half @f(half %x0) {
  %t0 = call nsz half @llvm.fabs.f16(half %x0)
  %t1 = call half @llvm.fabs.f16(half %t0)
  ret half %t1
}
