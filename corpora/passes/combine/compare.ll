; A function for each line of compare.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i1 @cmp.self(i8 %x) {
  %r = icmp eq i8 %x, %x
  ret i1 %r
}

define i1 @cmp.never(i8 %x) {
  %r = icmp ult i8 %x, 0
  ret i1 %r
}

define i1 @cmp.always(i8 %x) {
  %r = icmp uge i8 %x, 0
  ret i1 %r
}

define i1 @cmp.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 9, i8 7
  %r = icmp eq i8 %t1, 6
  ret i1 %r
}

define i1 @cmp.bool(i1 %c) {
  %r = icmp ne i1 %c, false
  ret i1 %r
}

define i1 @cmp.bool-not(i1 %c) {
  %r = icmp eq i1 %c, false
  ret i1 %r
}

define i1 @cmp.bool-xor(i1 %c, i1 %d) {
  %r = icmp ne i1 %c, %d
  ret i1 %r
}

define i1 @cmp.strict(i8 %x) {
  %r = icmp ule i8 %x, 5
  ret i1 %r
}

define i1 @cmp.only-end(i8 %x) {
  %r = icmp ult i8 %x, 1
  ret i1 %r
}

define i1 @cmp.all-but-end(i8 %x) {
  %r = icmp ugt i8 %x, 0
  ret i1 %r
}

define i1 @cmp.sign(i8 %x) {
  %r = icmp ugt i8 %x, 127
  ret i1 %r
}

define i1 @cmp.sign.2(i8 %x) {
  %r = icmp ult i8 %x, -128
  ret i1 %r
}

define i1 @cmp.known-sign(i8 %x) {
  %t1 = and i8 %x, 127
  %r = icmp slt i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.known-sign.2(i8 %x) {
  %t1 = or i8 %x, -127
  %r = icmp slt i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.known-small(i8 %x) {
  %t1 = and i8 %x, 3
  %r = icmp ult i8 %t1, 6
  ret i1 %r
}

define i1 @cmp.known-small.2(i8 %x) {
  %t1 = and i8 %x, 7
  %r = icmp ugt i8 %t1, 7
  ret i1 %r
}

define i1 @cmp.to-unsigned(i8 %x, i8 %y) {
  %t1 = and i8 %x, 127
  %t2 = and i8 %y, 127
  %r = icmp slt i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.mask-misses(i8 %x) {
  %t1 = and i8 %x, 12
  %r = icmp eq i8 %t1, 6
  ret i1 %r
}

define i1 @cmp.or-exceeds(i8 %x) {
  %t1 = or i8 %x, 12
  %r = icmp eq i8 %t1, 7
  ret i1 %r
}

define i1 @cmp.and-below(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %r = icmp ule i8 %t1, %x
  ret i1 %r
}

define i1 @cmp.or-above(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %r = icmp uge i8 %t1, %x
  ret i1 %r
}

define i1 @cmp.eq-add-const(i8 %x) {
  %t1 = add i8 %x, 10
  %r = icmp eq i8 %t1, 10
  ret i1 %r
}

define i1 @cmp.eq-const-sub(i8 %x) {
  %t1 = sub i8 10, %x
  %r = icmp eq i8 %t1, 3
  ret i1 %r
}

define i1 @cmp.eq-xor-const(i8 %x) {
  %t1 = xor i8 %x, 12
  %r = icmp eq i8 %t1, 7
  ret i1 %r
}

define i1 @cmp.eq-difference(i8 %x, i8 %y) {
  %t1 = sub i8 %x, %y
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.eq-operand(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %r = icmp eq i8 %t1, %x
  ret i1 %r
}

define i1 @cmp.eq-common(i8 %x, i8 %y, i8 %z) {
  %t1 = add i8 %x, %y
  %t2 = add i8 %x, %z
  %r = icmp eq i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.eq-common.2(i8 %y, i8 %x, i8 %z) {
  %t1 = sub i8 %y, %x
  %t2 = sub i8 %z, %x
  %r = icmp eq i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.eq-shift-zero(i8 %x, i8 %y) {
  %t1 = shl nuw i8 %x, %y
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.eq-abs-zero(i8 %x) {
  %t1 = call i8 @llvm.abs.i8(i8 %x, i1 true)
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.eq-ctpop-zero(i8 %x) {
  %t1 = call i8 @llvm.ctpop.i8(i8 %x)
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.eq-bswap(i16 %x) {
  %t1 = call i16 @llvm.bswap.i16(i16 %x)
  %r = icmp eq i16 %t1, 3
  ret i1 %r
}

define i1 @cmp.eq-usubsat(i8 %x, i8 %y) {
  %t1 = call i8 @llvm.usub.sat.i8(i8 %x, i8 %y)
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.bit-set(i8 %x) {
  %t1 = and i8 %x, 2
  %r = icmp eq i8 %t1, 2
  ret i1 %r
}

define i1 @cmp.sign-bit(i8 %x) {
  %t1 = and i8 %x, -128
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.high-mask(i8 %x) {
  %t1 = and i8 %x, -2
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.high-mask.2(i8 %x) {
  %t1 = and i8 %x, -2
  %r = icmp ne i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.high-shift(i8 %x) {
  %t1 = lshr i8 %x, 2
  %r = icmp eq i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.high-shift.2(i8 %x) {
  %t1 = lshr i8 %x, 1
  %r = icmp ne i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.shifted-mask(i8 %x) {
  %t1 = lshr i8 %x, 3
  %t2 = and i8 %t1, 12
  %r = icmp eq i8 %t2, 0
  ret i1 %r
}

define i1 @cmp.sign-of-ashr(i8 %x, i8 %y) {
  %t1 = ashr i8 %x, %y
  %r = icmp slt i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.not-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = xor i8 %y, -1
  %r = icmp ult i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.not-const(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = icmp ult i8 %t1, 6
  ret i1 %r
}

define i1 @cmp.nsw-const(i8 %x) {
  %t1 = add nsw i8 %x, 7
  %r = icmp slt i8 %t1, 7
  ret i1 %r
}

define i1 @cmp.nuw-const(i8 %x) {
  %t1 = add nuw i8 %x, 9
  %r = icmp ult i8 %t1, 12
  ret i1 %r
}

define i1 @cmp.nsw-difference(i8 %x, i8 %y) {
  %t1 = sub nsw i8 %x, %y
  %r = icmp slt i8 %t1, 0
  ret i1 %r
}

define i1 @cmp.no-wrap-operand(i8 %x, i8 %y) {
  %t1 = add nsw i8 %x, %y
  %r = icmp slt i8 %t1, %x
  ret i1 %r
}

define i1 @cmp.no-wrap-common(i8 %x, i8 %y, i8 %z) {
  %t1 = add nsw i8 %x, %y
  %t2 = add nsw i8 %x, %z
  %r = icmp slt i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.nsw-step(i8 %x, i8 %y) {
  %t1 = add nsw i8 %x, 1
  %r = icmp sle i8 %t1, %y
  ret i1 %r
}

define i1 @cmp.borrow(i8 %x, i8 %y) {
  %t1 = sub i8 %x, %y
  %r = icmp ugt i8 %t1, %x
  ret i1 %r
}

define i1 @cmp.zext-zext(i4 %n, i4 %m) {
  %t1 = zext i4 %n to i8
  %t2 = zext i4 %m to i8
  %r = icmp eq i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.sext-sext(i4 %n, i4 %m) {
  %t1 = sext i4 %n to i8
  %t2 = sext i4 %m to i8
  %r = icmp eq i8 %t1, %t2
  ret i1 %r
}

define i1 @cmp.eq-ext-const(i4 %n) {
  %t1 = zext i4 %n to i8
  %r = icmp eq i8 %t1, 6
  ret i1 %r
}

define i1 @cmp.eq-ext-outside(i4 %n) {
  %t1 = sext i4 %n to i8
  %r = icmp eq i8 %t1, 33
  ret i1 %r
}

define i1 @cmp.ext-const(i4 %n) {
  %t1 = zext i4 %n to i8
  %r = icmp ult i8 %t1, 12
  ret i1 %r
}

declare i16 @llvm.bswap.i16(i16)
declare i8 @llvm.abs.i8(i8, i1)
declare i8 @llvm.ctpop.i8(i8)
declare i8 @llvm.usub.sat.i8(i8, i8)
