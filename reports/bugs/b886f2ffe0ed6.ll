
declare float @llvm.fabs.f32(float)

define float @f(half %x0) {
  %t0 = fpext half %x0 to float
  %t1 = call float @llvm.fabs.f32(float %t0)
  ret float %t1
}
