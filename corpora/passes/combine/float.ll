; A function for each line of float.rules. An odd width, a vector or a second use keeps an earlier rule away.

define half @fneg.fneg(half %f) {
  %t1 = fneg half %f
  %r = fneg half %t1
  ret half %r
}

define half @fabs.of-sign(half %f) {
  %t1 = fneg half %f
  %r = call half @llvm.fabs.f16(half %t1)
  ret half %r
}

define half @fabs.of-sign.2(half %f, half %g) {
  %t1 = call half @llvm.copysign.f16(half %f, half %g)
  %r = call half @llvm.fabs.f16(half %t1)
  ret half %r
}

define half @copysign.of-sign(half %f, half %g) {
  %t1 = fneg half %f
  %r = call half @llvm.copysign.f16(half %t1, half %g)
  ret half %r
}

define i1 @fcmp.fneg-fneg(half %f, half %g) {
  %t1 = fneg half %f
  %t2 = fneg half %g
  %r = fcmp oeq half %t1, %t2
  ret i1 %r
}

declare half @llvm.copysign.f16(half, half)
declare half @llvm.fabs.f16(half)
