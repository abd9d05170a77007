; A function for each line of sub.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @sub.zero(i8 %x) {
  %r = sub i8 %x, 0
  ret i8 %r
}

define i8 @sub.self(i8 %x) {
  %r = sub i8 %x, %x
  ret i8 %r
}

define i8 @sub.undef-l(i8 %x) {
  %r = sub i8 undef, %x
  ret i8 %r
}

define i8 @sub.undef-r(i8 %x) {
  %r = sub i8 %x, undef
  ret i8 %r
}

define i1 @sub.bool(i1 %x, i1 %y) {
  %r = sub i1 %x, %y
  ret i1 %r
}

define i8 @sub.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 5, i8 12
  %r = sub i8 %t1, 7
  ret i8 %r
}

define i8 @sub.const-sel(i1 %c) {
  %t1 = select i1 %c, i8 7, i8 6
  %r = sub i8 3, %t1
  ret i8 %r
}

define i8 @sub.to-add(i8 %x) {
  %r = sub nsw i8 %x, 5
  ret i8 %r
}

define i8 @sub.to-add.2(i8 %x) {
  %r = sub i8 %x, 3
  ret i8 %r
}

define i8 @sub.neg-lshr(i8 %x) {
  %t1 = lshr i8 %x, 7
  %r = sub i8 0, %t1
  ret i8 %r
}

define i8 @sub.neg-ashr(i8 %x) {
  %t1 = ashr i8 %x, 7
  %r = sub i8 0, %t1
  ret i8 %r
}

define i8 @sub.neg-nuw(i8 %x) {
  %r = sub nuw i8 0, %x
  ret i8 %r
}

define i8 @sub.neg-sign-nsw(i8 %x) {
  %t1 = and i8 %x, -128
  %r = sub nsw i8 0, %t1
  ret i8 %r
}

define i8 @sub.neg-sign(i8 %x) {
  %t1 = and i8 %x, -128
  %r = sub i8 0, %t1
  ret i8 %r
}

define i8 @sub.neg-bool(i1 %c) {
  %t1 = zext i1 %c to i8
  %r = sub i8 0, %t1
  ret i8 %r
}

define i4 @sub.neg-scaled(i4 %x) {
  %t1 = mul i4 %x, -6
  %r = sub i4 0, %t1
  ret i4 %r
}

define i8 @sub.from-ones(i8 %x) {
  %r = sub i8 -1, %x
  ret i8 %r
}

define i8 @sub.neg-neg(i8 %x, i8 %y) {
  %t1 = sub nsw i8 0, %y
  %r = sub nsw i8 %x, %t1
  ret i8 %r
}

define i8 @sub.cancel-sub(i8 %x, i8 %y) {
  %t1 = sub i8 %x, %y
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i8 @sub.cancel-add-l(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %r = sub i8 %t1, %x
  ret i8 %r
}

define <2 x i8> @sub.cancel-add-r(<2 x i8> %x) {
  %t1 = add <2 x i8> %x, splat (i8 6)
  %r = sub <2 x i8> %t1, splat (i8 6)
  ret <2 x i8> %r
}

define i8 @sub.cancel-to-neg(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i8 @sub.cancel-to-neg.2(i8 %x, i8 %y) {
  %t1 = sub i8 %x, %y
  %r = sub i8 %t1, %x
  ret i8 %r
}

define i8 @sub.common-add(i8 %x, i8 %y, i8 %z) {
  %t1 = add i8 %x, %y
  %t2 = add i8 %x, %z
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.common-left(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %x, %y
  %t2 = sub i8 %x, %z
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.common-right(i8 %x, i8 %z, i8 %y) {
  %t1 = sub i8 %x, %z
  %t2 = sub i8 %y, %z
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.deep-add-l(i8 %x, i8 %y, i8 %z) {
  %t1 = add i8 %y, %z
  %t2 = add i8 %x, %t1
  %r = sub i8 %t2, %y
  ret i8 %r
}

define i8 @sub.deep-sub(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %y, %z
  %t2 = add i8 %x, %t1
  %r = sub i8 %t2, %y
  ret i8 %r
}

define <2 x i8> @sub.deep-add-r(<2 x i8> %x, <2 x i8> %z) {
  %t1 = add <2 x i8> %z, splat (i8 6)
  %t2 = add <2 x i8> %x, %t1
  %r = sub <2 x i8> %t2, splat (i8 6)
  call void @use.v2i8(<2 x i8> %t1)
  ret <2 x i8> %r
}

define i8 @sub.deep-sub-sub(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %y, %z
  %t2 = sub i8 %x, %t1
  %r = sub i8 %t2, %z
  call void @use.i8(i8 %t1)
  ret i8 %r
}

define i8 @sub.not-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = xor i8 %y, -1
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define <2 x i8> @sub.addc-c(<2 x i8> %x) {
  %t1 = add <2 x i8> %x, splat (i8 9)
  %r = sub <2 x i8> %t1, splat (i8 3)
  ret <2 x i8> %r
}

define i8 @sub.c-addc(i8 %x) {
  %t1 = add i8 %x, 7
  %r = sub i8 6, %t1
  ret i8 %r
}

define <2 x i8> @sub.subc-c(<2 x i8> %x) {
  %t1 = sub <2 x i8> %x, splat (i8 3)
  %r = sub <2 x i8> %t1, splat (i8 10)
  ret <2 x i8> %r
}

define <2 x i8> @sub.csub-c(<2 x i8> %x) {
  %t1 = sub <2 x i8> splat (i8 6), %x
  %r = sub <2 x i8> %t1, splat (i8 12)
  ret <2 x i8> %r
}

define i8 @sub.c-csub(i8 %x) {
  %t1 = sub i8 7, %x
  %r = sub i8 6, %t1
  ret i8 %r
}

define i8 @sub.c-not(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = sub i8 7, %t1
  ret i8 %r
}

define i8 @sub.or-and(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = and i8 %x, %y
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.or-xor(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = xor i8 %x, %y
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.add-or(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %t2 = or i8 %x, %y
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.add-and(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %t2 = and i8 %x, %y
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.and-or(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = or i8 %x, %y
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.xor-or(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %t2 = or i8 %x, %y
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @sub.and-self(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i8 @sub.or-self(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %r = sub i8 %t1, %x
  ret i8 %r
}

define i8 @sub.abs(i8 %x) {
  %t1 = ashr i8 %x, 7
  %t2 = xor i8 %x, %t1
  %r = sub nsw i8 %t2, %t1
  ret i8 %r
}

define i8 @sub.abs.2(i8 %x) {
  %t1 = ashr i8 %x, 7
  %t2 = xor i8 %x, %t1
  %r = sub i8 %t2, %t1
  ret i8 %r
}

define i8 @sub.flip(i8 %x, i8 %y, i8 %z) {
  %t1 = sub i8 %y, %z
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i4 @sub.neg-mul(i4 %x, i4 %y, i4 %z) {
  %t1 = sub i4 0, %y
  %t2 = mul i4 %t1, %z
  %r = sub i4 %x, %t2
  ret i4 %r
}

define i8 @sub.even-bit(i8 %x) {
  %t1 = and i8 %x, 1
  %t2 = icmp eq i8 %t1, 0
  %t3 = zext i1 %t2 to i8
  %r = sub i8 6, %t3
  ret i8 %r
}

define i5 @sub.even-bit.2(i8 %x) {
  %t1 = and i8 %x, 1
  %t2 = icmp eq i8 %t1, 0
  %t3 = zext i1 %t2 to i5
  %r = sub i5 6, %t3
  ret i5 %r
}

define i8 @sub.not-sign(i8 %x) {
  %t1 = xor i8 %x, -1
  %t2 = lshr i8 %t1, 7
  %r = sub i8 7, %t2
  ret i8 %r
}

define i8 @sub.masked-bool(i8 %x, i8 %y, i1 %p, i1 %q) {
  %t1 = ashr i8 %y, 7
  %t2 = sext i1 %q to i8
  %t3 = select i1 %p, i8 %t1, i8 %t2
  %t4 = and i8 %t3, 1
  %r = sub i8 %x, %t4
  ret i8 %r
}

define i8 @sub.sext1(i8 %x, i8 %y) {
  %t1 = shl i8 %y, 7
  %t2 = ashr i8 %t1, 7
  %r = sub i8 %x, %t2
  ret i8 %r
}

define i8 @sub.sext1.2(i8 %x, i8 %y) {
  %t1 = trunc i8 %y to i1
  %t2 = sext i1 %t1 to i8
  %r = sub i8 %x, %t2
  ret i8 %r
}

define i8 @sub.lshr-sign(i8 %x, i8 %y) {
  %t1 = lshr i8 %y, 7
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i8 @sub.zext-bool(i8 %x, i1 %c) {
  %t1 = zext i1 %c to i8
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i8 @sub.sext-bool(i8 %x, i1 %c) {
  %t1 = sext i1 %c to i8
  %r = sub i8 %x, %t1
  ret i8 %r
}

define <2 x i8> @sub.dec(<2 x i8> %x, <2 x i8> %y) {
  %t1 = sub <2 x i8> %x, %y
  %r = sub <2 x i8> %t1, splat (i8 1)
  ret <2 x i8> %r
}

define i4 @sub.not(i4 %x, i4 %y) {
  %t1 = xor i4 %y, -1
  %r = sub i4 %x, %t1
  ret i4 %r
}

define i8 @sub.hoist-add-l(i8 %x, i8 %y) {
  %t1 = add i8 %x, 3
  %r = sub i8 %t1, %y
  ret i8 %r
}

define i8 @sub.hoist-add-r(i8 %y, i8 %x) {
  %t1 = add i8 %x, 5
  %r = sub i8 %y, %t1
  ret i8 %r
}

define <2 x i8> @sub.hoist-sub(<2 x i8> %x, <2 x i8> %y) {
  %t1 = sub <2 x i8> %x, splat (i8 3)
  %r = sub <2 x i8> %t1, %y
  ret <2 x i8> %r
}

define i8 @sub.hoist-csub(i8 %x, i8 %y) {
  %t1 = sub i8 5, %x
  %r = sub i8 %t1, %y
  ret i8 %r
}

define i8 @sub.no-borrow(i8 %x) {
  %t1 = lshr i8 %x, 5
  %r = sub i8 7, %t1
  ret i8 %r
}

declare void @use.i8(i8)
declare void @use.v2i8(<2 x i8>)
