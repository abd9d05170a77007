
define half @f(half %x0, half %x1) {
  %t0 = call nsz half @llvm.minimum.f16(half %x1, half %x0)
  %t1 = call half @llvm.minimum.f16(half %x0, half %t0)
  ret half %t1
}

declare half @llvm.minimum.f16(half, half)
