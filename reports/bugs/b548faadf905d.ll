
declare half @llvm.fabs.f16(half)

define half @f(half %x0, i1 %x1) {
b0:
  br label %b1

b1:
  %t0 = phi nnan half [ %x0, %b0 ], [ %t1, %b2 ]
  br i1 %x1, label %b2, label %b3

b2:
  %t1 = call half @llvm.fabs.f16(half %t0)
  br label %b1

b3:
  %t2 = freeze half %t0
  ret half %t2
}
