
define half @f(float %x0) {
  %t0 = fneg ninf float %x0
  %t1 = fptrunc float %t0 to half
  ret half %t1
}
