; A function for each line of add.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @add.undef(i8 %x) {
  %r = add i8 %x, undef
  ret i8 %r
}

define i8 @add.zero(i8 %x) {
  %r = add i8 %x, 0
  ret i8 %r
}

define i1 @add.bool(i1 %x, i1 %y) {
  %r = add i1 %x, %y
  ret i1 %r
}

define i8 @add.not-self(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = add i8 %x, %t1
  ret i8 %r
}

define i8 @add.self(i8 %x) {
  %r = add nuw nsw i8 %x, %x
  ret i8 %r
}

define <2 x i8> @add.subc-c(<2 x i8> %x) {
  %t1 = sub <2 x i8> %x, splat (i8 3)
  %r = add <2 x i8> %t1, splat (i8 12)
  ret <2 x i8> %r
}

define i8 @add.csub-c(i8 %x) {
  %t1 = sub i8 5, %x
  %r = add i8 %t1, 10
  ret i8 %r
}

define i8 @add.or-const(i8 %x) {
  %t1 = or disjoint i8 %x, 10
  %r = add i8 %t1, 3
  ret i8 %r
}

define i5 @add.or-const.2(i5 %x) {
  %t1 = and i5 %x, -11
  %t2 = or i5 %t1, 10
  %r = add i5 %t2, 5
  ret i5 %r
}

define i8 @add.or-neg(i8 %x) {
  %t1 = or i8 %x, 6
  %r = add i8 %t1, -6
  ret i8 %r
}

define i8 @add.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 7, i8 5
  %r = add i8 %t1, 5
  ret i8 %r
}

define i8 @add.reassoc-c(i8 %x) {
  %t1 = add nsw i8 %x, 12
  %r = add nsw i8 %t1, 10
  ret i8 %r
}

define i8 @add.reassoc-c.2(i8 %x) {
  %t1 = add i8 %x, 5
  %r = add i8 %t1, 12
  ret i8 %r
}

define i8 @add.not-one(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = add i8 %t1, 1
  ret i8 %r
}

define i8 @add.not-const(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = add i8 %t1, 7
  ret i8 %r
}

define i8 @add.flipped-sign(i8 %x) {
  %t1 = xor i8 %x, -128
  %r = add i8 %t1, 7
  ret i8 %r
}

define i8 @add.usubsat(i8 %x) {
  %t1 = call i8 @llvm.umax.i8(i8 %x, i8 7)
  %r = add i8 %t1, -7
  ret i8 %r
}

define i8 @add.neg(i8 %x, i8 %y) {
  %t1 = sub nsw i8 0, %y
  %r = add nsw i8 %x, %t1
  ret i8 %r
}

define i8 @add.cancel(i8 %x, i8 %y) {
  %t1 = sub i8 %y, %x
  %r = add i8 %x, %t1
  ret i8 %r
}

define i8 @add.chain(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %x, %y
  %t2 = sub i8 %y, %z
  %r = add i8 %t1, %t2
  ret i8 %r
}

define i8 @add.opposite(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %x, %y
  %t2 = add i8 %y, %z
  %r = add i8 %t1, %t2
  ret i8 %r
}

define i8 @add.deep-cancel(i8 %x, i8 %y, i8 %z) {
  %t1 = add i8 %x, %z
  %t2 = sub i8 %y, %t1
  %r = add i8 %x, %t2
  ret i8 %r
}

define i8 @add.deep-add(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %y, %x
  %t2 = add i8 %t1, %z
  %r = add i8 %x, %t2
  ret i8 %r
}

define i8 @add.deep-sub(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %y, %x
  %t2 = sub i8 %t1, %z
  %r = add i8 %x, %t2
  ret i8 %r
}

define i8 @add.two-subs(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 9, %x
  %t2 = sub i8 %y, %z
  %r = add i8 %t1, %t2
  ret i8 %r
}

define i8 @add.not-add-one(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = add i8 %t1, %y
  %r = add i8 %t2, 1
  ret i8 %r
}

define i8 @add.not-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = xor i8 %y, -1
  %r = add i8 %t1, %t2
  ret i8 %r
}

define i8 @add.shl-neg(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 0, %y
  %t2 = shl i8 %t1, %z
  %r = add i8 %x, %t2
  ret i8 %r
}

define i8 @add.or-and(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = and i8 %x, %y
  %r = add nuw nsw i8 %t1, %t2
  ret i8 %r
}

define i8 @add.xor-and(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %t2 = and i8 %x, %y
  %r = add i8 %t1, %t2
  ret i8 %r
}

define i8 @add.sext-one(i1 %c) {
  %t1 = sext i1 %c to i8
  %r = add i8 %t1, 1
  ret i8 %r
}

define i8 @add.even-bit(i8 %x) {
  %t1 = and i8 %x, 1
  %t2 = icmp eq i8 %t1, 0
  %t3 = zext i1 %t2 to i8
  %r = add i8 %t3, 10
  ret i8 %r
}

define i5 @add.even-bit.2(i8 %x) {
  %t1 = and i8 %x, 1
  %t2 = icmp eq i8 %t1, 0
  %t3 = zext i1 %t2 to i5
  %r = add i5 %t3, 5
  ret i5 %r
}

define i8 @add.bool-const(i1 %c) {
  %t1 = zext i1 %c to i8
  %r = add i8 %t1, 12
  ret i8 %r
}

define i8 @add.not-sign(i8 %x) {
  %t1 = xor i8 %x, -1
  %t2 = lshr i8 %t1, 7
  %r = add i8 %t2, 6
  ret i8 %r
}

define i8 @add.masked-bool(i8 %x, i8 %y, i1 %p, i1 %q) {
  %t1 = ashr i8 %y, 7
  %t2 = sext i1 %q to i8
  %t3 = select i1 %p, i8 %t1, i8 %t2
  %t4 = and i8 %t3, 1
  %r = add i8 %x, %t4
  ret i8 %r
}

define i8 @add.sext1(i8 %x, i8 %y) {
  %t1 = shl i8 %y, 7
  %t2 = ashr i8 %t1, 7
  %r = add i8 %x, %t2
  ret i8 %r
}

define i8 @add.sext1.2(i8 %x, i8 %y) {
  %t1 = trunc i8 %y to i1
  %t2 = sext i1 %t1 to i8
  %r = add i8 %x, %t2
  ret i8 %r
}

define i8 @add.sext-bool(i1 %c, i8 %x) {
  %t1 = sext i1 %c to i8
  %r = add i8 %t1, %x
  ret i8 %r
}

define i4 @add.inc-to-not(i4 %x, i4 %y) {
  %t1 = add i4 %x, %y
  %r = add i4 %t1, 1
  ret i4 %r
}

define i4 @add.inc-to-not.2(i4 %x, i4 %y) {
  %t1 = add i4 %x, 1
  %r = add i4 %t1, %y
  ret i4 %r
}

define i8 @add.dec(i8 %x, i8 %y) {
  %t1 = sub i8 %x, %y
  %r = add i8 %t1, -1
  ret i8 %r
}

define i8 @add.reassoc(i8 %x, i8 %y) {
  %t1 = add i8 %x, 10
  %r = add i8 %t1, %y
  ret i8 %r
}

define i8 @add.hoist-csub(i8 %x, i8 %y) {
  %t1 = sub i8 6, %x
  %r = add i8 %t1, %y
  ret i8 %r
}

define i8 @add.sign(i8 %x) {
  %r = add i8 %x, -128
  ret i8 %r
}

define i8 @add.to-or(i8 %x, i8 %y) {
  %t1 = shl i8 %x, 4
  %t2 = lshr i8 %y, 4
  %r = add i8 %t1, %t2
  ret i8 %r
}

declare i8 @llvm.umax.i8(i8, i8)
