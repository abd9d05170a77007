; A function for each line of or.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @or.zero(i8 %x) {
  %r = or i8 %x, 0
  ret i8 %r
}

define i8 @or.undef(i8 %x) {
  %r = or i8 %x, undef
  ret i8 %r
}

define i8 @or.ones(i8 %x) {
  %r = or i8 %x, -1
  ret i8 %r
}

define i8 @or.self(i8 %x) {
  %r = or i8 %x, %x
  ret i8 %r
}

define i8 @or.not-self(i8 %x) {
  %t1 = xor i8 %x, -1
  %r = or i8 %x, %t1
  ret i8 %r
}

define i8 @or.absorb(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %r = or i8 %x, %t1
  ret i8 %r
}

define i8 @or.repeat(i8 %x, i8 %y) {
  %t1 = or i8 %x, %y
  %r = or i8 %x, %t1
  ret i8 %r
}

define i8 @or.needless(i8 %x) {
  %t1 = or i8 %x, 17
  %r = or i8 %t1, 16
  ret i8 %r
}

define i8 @or.covered(i8 %x) {
  %t1 = lshr i8 %x, 5
  %r = or i8 %t1, 7
  ret i8 %r
}

define i8 @or.reassoc-c(i8 %x) {
  %t1 = or i8 %x, -16
  %r = or i8 %t1, 9
  ret i8 %r
}

define i8 @or.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 -2, i8 16
  %r = or i8 %t1, 44
  ret i8 %r
}

define i8 @or.covered-mask(i8 %x) {
  %t1 = and i8 %x, -2
  %r = or i8 %t1, 15
  ret i8 %r
}

define i8 @or.covered-flip(i8 %x) {
  %t1 = xor i8 %x, 3
  %r = or i8 %t1, 7
  ret i8 %r
}

define i8 @or.bool-mask(i1 %c, i8 %x) {
  %t1 = sext i1 %c to i8
  %r = or i8 %t1, %x
  ret i8 %r
}

define i8 @or.and-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = and i8 %t1, %y
  %r = or i8 %x, %t2
  ret i8 %r
}

define i8 @or.not-and(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = and i8 %x, %y
  %r = or i8 %t1, %t2
  ret i8 %r
}

define i8 @or.nand-self(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = xor i8 %t1, -1
  %r = or i8 %x, %t2
  ret i8 %r
}

define i8 @or.xor-self(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %r = or i8 %x, %t1
  ret i8 %r
}

define i8 @or.and-xor(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = xor i8 %x, %y
  %r = or i8 %t1, %t2
  ret i8 %r
}

define i8 @or.andn-xor(i8 %x, i8 %y) {
  %t1 = xor i8 %y, -1
  %t2 = and i8 %x, %t1
  %t3 = xor i8 %x, %y
  %r = or i8 %t2, %t3
  ret i8 %r
}

define i8 @or.and-andn(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = xor i8 %y, -1
  %t3 = and i8 %x, %t2
  %r = or i8 %t1, %t3
  ret i8 %r
}

define i8 @or.andn-andn(i8 %x, i8 %y) {
  %t1 = xor i8 %y, -1
  %t2 = and i8 %x, %t1
  %t3 = xor i8 %x, -1
  %t4 = and i8 %t3, %y
  %r = or i8 %t2, %t4
  ret i8 %r
}

define i8 @or.and-nor(i8 %x, i8 %y) {
  %t1 = and i8 %x, %y
  %t2 = or i8 %x, %y
  %t3 = xor i8 %t2, -1
  %r = or i8 %t1, %t3
  ret i8 %r
}

define i8 @or.xor-nor(i8 %x, i8 %y) {
  %t1 = xor i8 %x, %y
  %t2 = or i8 %x, %y
  %t3 = xor i8 %t2, -1
  %r = or i8 %t1, %t3
  ret i8 %r
}

define i8 @or.funnel(i8 %x, i8 %y) {
  %t1 = shl i8 %x, 3
  %t2 = lshr i8 %y, 5
  %r = or i8 %t1, %t2
  ret i8 %r
}

define i8 @or.rotate-left(i8 %x, i8 %y) {
  %t1 = shl i8 %x, %y
  %t2 = sub i8 8, %y
  %t3 = lshr i8 %x, %t2
  %r = or i8 %t1, %t3
  ret i8 %r
}

define i8 @or.rotate-right(i8 %x, i8 %y) {
  %t1 = lshr i8 %x, %y
  %t2 = sub i8 8, %y
  %t3 = shl i8 %x, %t2
  %r = or i8 %t1, %t3
  ret i8 %r
}

define i8 @or.rotate-masked(i8 noundef %x, i8 %y) {
  %t1 = and i8 %y, 7
  %t2 = shl i8 %x, %t1
  %t3 = sub i8 0, %y
  %t4 = and i8 %t3, 7
  %t5 = lshr i8 %x, %t4
  %r = or i8 %t2, %t5
  ret i8 %r
}

define i8 @or.not-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = xor i8 %y, -1
  %r = or i8 %t1, %t2
  ret i8 %r
}

define i8 @or.hoist-and(i8 %x, i8 %z, i8 %y) {
  %t1 = and i8 %x, %z
  %t2 = and i8 %y, %z
  %r = or i8 %t1, %t2
  ret i8 %r
}

define i8 @or.hoist-shift(i8 %x, i8 %z, i8 %y) {
  %t1 = shl i8 %x, %z
  %t2 = shl i8 %y, %z
  %r = or i8 %t1, %t2
  ret i8 %r
}

define i16 @or.hoist-ext(i8 %n, i8 %m) {
  %t1 = zext i8 %n to i16
  %t2 = zext i8 %m to i16
  %r = or i16 %t1, %t2
  ret i16 %r
}

define i8 @or.reassoc(i8 %x, i8 %y) {
  %t1 = or i8 %x, 5
  %r = or i8 %t1, %y
  ret i8 %r
}
