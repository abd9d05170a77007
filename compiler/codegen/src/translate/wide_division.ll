; Long division, a bit at a time. The quotient fills the dividend's place from the right.
define internal i128 @lockstep.i128.udiv(i128 %a, i128 %b) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 128, %entry ], [ %left, %loop ]
  %bits = phi i128 [ %a, %entry ], [ %quotient, %loop ]
  %rest = phi i128 [ 0, %entry ], [ %remainder, %loop ]
  %raised = call i128 @llvm.fshl.i128(i128 %rest, i128 %bits, i128 1)
  %fits = icmp uge i128 %raised, %b
  %taken = select i1 %fits, i128 %b, i128 0
  %remainder = sub i128 %raised, %taken
  %digit = zext i1 %fits to i128
  %shifted = shl i128 %bits, 1
  %quotient = or i128 %shifted, %digit
  %left = add i32 %count, -1
  %done = icmp eq i32 %left, 0
  br i1 %done, label %end, label %loop
end:
  ret i128 %quotient
}

define internal i128 @lockstep.i128.sdiv(i128 %a, i128 %b) {
  %a.size = call i128 @llvm.abs.i128(i128 %a, i1 false)
  %b.size = call i128 @llvm.abs.i128(i128 %b, i1 false)
  %size = call i128 @lockstep.i128.udiv(i128 %a.size, i128 %b.size)
  %signs = xor i128 %a, %b
  %sign = ashr i128 %signs, 127
  %flipped = xor i128 %size, %sign
  %quotient = sub i128 %flipped, %sign
  ret i128 %quotient
}

define internal i128 @lockstep.i128.urem(i128 %a, i128 %b) {
  %quotient = call i128 @lockstep.i128.udiv(i128 %a, i128 %b)
  %whole = mul i128 %quotient, %b
  %remainder = sub i128 %a, %whole
  ret i128 %remainder
}

define internal i128 @lockstep.i128.srem(i128 %a, i128 %b) {
  %quotient = call i128 @lockstep.i128.sdiv(i128 %a, i128 %b)
  %whole = mul i128 %quotient, %b
  %remainder = sub i128 %a, %whole
  ret i128 %remainder
}
