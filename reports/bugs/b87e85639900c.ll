
define half @f(half %x0, half %x1, half %x2) {
  %t0 = call half @llvm.copysign.f16(half %x1, half %x0)
  %t1 = call ninf half @llvm.copysign.f16(half %x2, half %t0)
  ret half %t1
}

declare half @llvm.copysign.f16(half, half)
