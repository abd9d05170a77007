; A function for each line of xor.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @xor.undef-undef() {
  %r = xor i8 undef, undef
  ret i8 %r
}

define i8 @xor.undef(i8 %x) {
  %r = xor i8 %x, undef
  ret i8 %r
}

define i8 @xor.zero(i8 %x) {
  %r = xor i8 %x, 0
  ret i8 %r
}

define i8 @xor.self(i8 %x) {
  %r = xor i8 %x, %x
  ret i8 %r
}

define i8 @xor.cancel(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %r = xor i8 %t1, %y
  ret i8 %r
}

define i8 @xor.common(i8 %x, i8 %y, i8 %z) {
  %t1 = xor i8 %x, %y
  %t2 = xor i8 %x, %z
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i8 @xor.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 7, i8 5
  %r = xor i8 %t1, 7
  ret i8 %r
}

define i8 @xor.reassoc-c(i8 %x) {
  %t1 = xor i8 %x, 7
  %r = xor i8 %t1, 6
  ret i8 %r
}

define i8 @xor.or-const(i8 %x) {
  %t1 = or disjoint i8 %x, 12
  %r = xor i8 %t1, 12
  ret i8 %r
}

define i1 @xor.not-cmp(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, %y
  %r = xor i1 %t1, true
  ret i1 %r
}

define i1 @xor.not-cmp.2(ptr %x, ptr %y) {
  %t1 = icmp eq ptr %x, %y
  %r = xor i1 %t1, true
  ret i1 %r
}

define i1 @xor.not-fcmp(half noundef %x, half noundef %y) {
  %t1 = fcmp oeq half %x, %y
  %r = xor i1 %t1, true
  ret i1 %r
}

define i1 @xor.not-fcmp.2(half noundef %x, half noundef %y) {
  %t1 = fcmp olt half %x, %y
  %r = xor i1 %t1, true
  ret i1 %r
}

define i8 @xor.not-cmp.3(i1 %c) {
  %t1 = sext i1 %c to i8
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i8 @xor.zext-cmp(i1 %c) {
  %t1 = zext i1 %c to i8
  %r = xor i8 %t1, 1
  ret i8 %r
}

define i8 @xor.not-or-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = or i8 %t1, %y
  %r = xor i8 %t2, -1
  ret i8 %r
}

define i8 @xor.not-and-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = and i8 %t1, %y
  %r = xor i8 %t2, -1
  ret i8 %r
}

define i8 @xor.not-or(i8 %y) {
  %t1 = or i8 6, %y
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i1 @xor.not-or.2(i8 %x, i8 %y, i1 %d) {
  %t1 = icmp eq i8 %x, %y
  %t2 = or i1 %t1, %d
  %r = xor i1 %t2, true
  ret i1 %r
}

define i8 @xor.not-and(i8 %y) {
  %t1 = and i8 6, %y
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i1 @xor.not-and.2(i8 %x, i8 %y, i1 %d) {
  %t1 = icmp eq i8 %x, %y
  %t2 = and i1 %t1, %d
  %r = xor i1 %t2, true
  ret i1 %r
}

define i8 @xor.not-neg(i8 %x) {
  %t1 = sub i8 0, %x
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i8 @xor.not-dec(i8 %x) {
  %t1 = add i8 %x, -1
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i8 @xor.not-csub(i8 %x) {
  %t1 = sub i8 3, %x
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i8 @xor.not-addc(i8 %x) {
  %t1 = add i8 %x, 7
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i8 @xor.not-add-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = add i8 %t1, %y
  %r = xor i8 %t2, -1
  ret i8 %r
}

define i8 @xor.not-sub-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = sub i8 %t1, %y
  %r = xor i8 %t2, -1
  ret i8 %r
}

define i8 @xor.sign-addc(i8 %x) {
  %t1 = add i8 %x, 5
  %r = xor i8 %t1, -128
  ret i8 %r
}

define i8 @xor.sign-csub(i8 %x) {
  %t1 = sub i8 10, %x
  %r = xor i8 %t1, -128
  ret i8 %r
}

define i8 @xor.and-or(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = or i8 %x, %y
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i8 @xor.and-xor(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = xor i8 %x, %y
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i8 @xor.or-xor(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = xor i8 %x, %y
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i8 @xor.andn-andn(i8 %x, i8 %y) {
  %t1 = xor i8 %y, -1
  %t2 = and i8 %x, %t1
  %t3 = xor i8 %x, -1
  %t4 = and i8 %t3, %y
  %r = xor i8 %t2, %t4
  ret i8 %r
}

define i8 @xor.orn-orn(i8 %x, i8 %y) {
  %t1 = xor i8 %y, -1
  %t2 = or i8 %x, %t1
  %t3 = xor i8 %x, -1
  %t4 = or i8 %t3, %y
  %r = xor i8 %t2, %t4
  ret i8 %r
}

define i8 @xor.andn-not(i8 %x, i8 %y) {
  %t1 = xor i8 %y, -1
  %t2 = and i8 %x, %t1
  %t3 = xor i8 %x, -1
  %r = xor i8 %t2, %t3
  ret i8 %r
}

define i8 @xor.and-self(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %r = xor i8 %t1, %y
  ret i8 %r
}

define i8 @xor.or-self(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %r = xor i8 %t1, %y
  ret i8 %r
}

define i8 @xor.shl-ones(i8 %x) {
  %t1 = shl i8 %x, 2
  %r = xor i8 %t1, -4
  ret i8 %r
}

define i8 @xor.lshr-ones(i8 %x) {
  %t1 = lshr i8 %x, 3
  %r = xor i8 %t1, 31
  ret i8 %r
}

define i8 @xor.not-ashr-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = ashr i8 %t1, %y
  %r = xor i8 %t2, -1
  ret i8 %r
}

define i8 @xor.abs(i8 %x) {
  %t1 = ashr i8 %x, 7
  %t2 = add i8 %x, %t1
  %r = xor i8 %t2, %t1
  ret i8 %r
}

define i8 @xor.rotl(i8 %x) {
  %t1 = shl i8 1, %x
  %r = xor i8 %t1, -1
  ret i8 %r
}

define i8 @xor.hoist-ext(i5 %n, i5 %m) {
  %t1 = zext i5 %n to i8
  %t2 = zext i5 %m to i8
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i16 @xor.hoist-ext.2(i16 %x, i16 %y) {
  %t1 = call i16 @llvm.bswap.i16(i16 %x)
  %t2 = call i16 @llvm.bswap.i16(i16 %y)
  %r = xor i16 %t1, %t2
  ret i16 %r
}

define i8 @xor.hoist-shift(i8 %x, i8 %z, i8 %y) {
  %t1 = shl i8 %x, %z
  %t2 = shl i8 %y, %z
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i8 @xor.hoist-and(i8 %x, i8 %z, i8 %y) {
  %t1 = and i8 %x, %z
  %t2 = and i8 %y, %z
  %r = xor i8 %t1, %t2
  ret i8 %r
}

define i8 @xor.merge(i8 %x, i8 %y, i8 noundef %z) {
  %t1 = xor i8 %x, %y
  %t2 = and i8 %t1, %z
  %r = xor i8 %t2, %y
  ret i8 %r
}

define i8 @xor.merge.2(i8 %x, i8 %y, i8 %z) {
  %t1 = xor i8 %x, %y
  %t2 = and i8 %t1, %z
  %r = xor i8 %t2, %y
  ret i8 %r
}

define i1 @xor.signs(i8 %x, i8 %y) {
  %t1 = icmp slt i8 %x, 0
  %t2 = icmp slt i8 %y, 0
  %r = xor i1 %t1, %t2
  ret i1 %r
}

define i1 @xor.signs.2(i8 %x, i8 %y) {
  %t1 = icmp sgt i8 %x, -1
  %t2 = icmp sgt i8 %y, -1
  %r = xor i1 %t1, %t2
  ret i1 %r
}

define i1 @xor.signs.3(i8 %x, i8 %y) {
  %t1 = icmp slt i8 %x, 0
  %t2 = icmp sgt i8 %y, -1
  %r = xor i1 %t1, %t2
  ret i1 %r
}

define i8 @xor.reassoc(i8 %x, i8 %y) {
  %t1 = xor i8 %x, 6
  %r = xor i8 %t1, %y
  ret i8 %r
}

declare i16 @llvm.bswap.i16(i16)
