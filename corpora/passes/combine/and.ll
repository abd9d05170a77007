; A function for each line of and.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @and.zero(i8 %x) {
  %r = and i8 %x, 0
  ret i8 %r
}

define i8 @and.undef(i8 %x) {
  %r = and i8 %x, undef
  ret i8 %r
}

define i8 @and.ones(i8 %x) {
  %r = and i8 %x, -1
  ret i8 %r
}

define i8 @and.self(i8 %x) {
  %r = and i8 %x, %x
  ret i8 %r
}

define i8 @and.not-self(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = and i8 %x, %t1
  ret i8 %r
}

define i8 @and.absorb(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %r = and i8 %x, %t1
  ret i8 %r
}

define i8 @and.repeat(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %r = and i8 %x, %t1
  ret i8 %r
}

define i8 @and.known-zero(i8 %x, i8 %y) {
  %t1 = shl i8 %x, 4
  %t2 = lshr i8 %y, 4
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i8 @and.needless-mask(i8 %x) {
  %t1 = shl i8 %x, 2
  %r = and i8 %t1, -4
  ret i8 %r
}

define i8 @and.known-ones(i8 %x) {
  %t1 = or i8 %x, 7
  %r = and i8 %t1, 6
  ret i8 %r
}

define i8 @and.reassoc-c(i8 %x) {
  %t1 = and i8 %x, 5
  %r = and i8 %t1, 3
  ret i8 %r
}

define i8 @and.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 9, i8 12
  %r = and i8 %t1, 9
  ret i8 %r
}

define i8 @and.masked-operand(i8 %x, i8 %y) {
  %t1 = and i8 %y, -6
  %t2 = or i8 %x, %t1
  %r = and i8 %t2, 5
  ret i8 %r
}

define i8 @and.masked-carry(i8 %x, i8 %y) {
  %t1 = and i8 %y, -4
  %t2 = add i8 %x, %t1
  %r = and i8 %t2, 3
  ret i8 %r
}

define i8 @and.low-bit-neg(i8 %x) {
  %t1 = sub i8 0, %x
  %r = and i8 %t1, 1
  ret i8 %r
}

define i8 @and.ashr-sign(i8 %x) {
  %t1 = ashr i8 %x, 7
  %r = and i8 %t1, 1
  ret i8 %r
}

define i8 @and.sign-of-ashr(i8 %x, i8 %y) {
  %t1 = ashr i8 %x, %y
  %r = and i8 %t1, -128
  ret i8 %r
}

define i8 @and.ashr-mask(i8 %x) {
  %t1 = ashr i8 %x, 2
  %r = and i8 %t1, 63
  ret i8 %r
}

define i8 @and.bool-mask(i1 %c, i8 %x) {
  %t1 = sext i1 %c to i8
  %r = and i8 %t1, %x
  ret i8 %r
}

define i8 @and.or-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = or i8 %t1, %y
  %r = and i8 %x, %t2
  ret i8 %r
}

define i8 @and.not-or(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = or i8 %x, %y
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i8 @and.nand-self(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = xor i8 %t1, -1
  %r = and i8 %x, %t2
  ret i8 %r
}

define i8 @and.xor-self(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %r = and i8 %x, %t1
  ret i8 %r
}

define i8 @and.or-nand(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = and i8 %x, %y
  %t3 = xor i8 %t2, -1
  %r = and i8 %t1, %t3
  ret i8 %r
}

define i8 @and.or-xor(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = xor i8 %x, %y
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i8 @and.or-xnor(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = xor i8 %x, %y
  %t3 = xor i8 %t2, -1
  %r = and i8 %t1, %t3
  ret i8 %r
}

define i8 @and.xor-and(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %t2 = and i8 %x, %y
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i8 @and.or-orn(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %t2 = xor i8 %y, -1
  %t3 = or i8 %x, %t2
  %r = and i8 %t1, %t3
  ret i8 %r
}

define i8 @and.orn-orn(i8 %x, i8 %y) {
  %t1 = xor i8 %y, -1
  %t2 = or i8 %x, %t1
  %t3 = xor i8 %x, -1
  %t4 = or i8 %t3, %y
  %r = and i8 %t2, %t4
  ret i8 %r
}

define i8 @and.not-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = xor i8 %y, -1
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i8 @and.hoist-or(i8 %x, i8 %z, i8 %y) {
  %t1 = or i8 %x, %z
  %t2 = or i8 %y, %z
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i8 @and.hoist-shift(i8 %x, i8 %z, i8 %y) {
  %t1 = shl i8 %x, %z
  %t2 = shl i8 %y, %z
  %r = and i8 %t1, %t2
  ret i8 %r
}

define i16 @and.hoist-ext(i8 %n, i8 %m) {
  %t1 = zext i8 %n to i16
  %t2 = zext i8 %m to i16
  %r = and i16 %t1, %t2
  ret i16 %r
}

define i16 @and.sext-mask(i8 %n) {
  %t1 = sext i8 %n to i16
  %r = and i16 %t1, 5
  ret i16 %r
}

define i8 @and.reassoc(i8 %x, i8 %y) {
  %t1 = and i8 %x, 3
  %r = and i8 %t1, %y
  ret i8 %r
}
