source_filename = "<stdin>"

define half @f(float %x0) {
  %1 = fptrunc float %x0 to half
  %t1 = fneg ninf half %1
  ret half %t1
}
