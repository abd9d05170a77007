; A function for each line of multiply.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i4 @mul.zero(i4 %x) {
  %r = mul i4 %x, 0
  ret i4 %r
}

define i4 @mul.undef(i4 %x) {
  %r = mul i4 %x, undef
  ret i4 %r
}

define i4 @mul.one(i4 %x) {
  %r = mul i4 %x, 1
  ret i4 %r
}

define i1 @mul.bool(i1 %x, i1 %y) {
  %r = mul i1 %x, %y
  ret i1 %r
}

define i4 @mul.minus-one(i4 %x) {
  %r = mul nsw i4 %x, -1
  ret i4 %r
}

define i4 @mul.sel-const(i1 %c) {
  %t1 = select i1 %c, i4 6, i4 -6
  %r = mul i4 %t1, 7
  ret i4 %r
}

define i4 @mul.reassoc-c(i4 %x) {
  %t1 = mul i4 %x, 6
  %r = mul i4 %t1, -7
  ret i4 %r
}

define i4 @mul.shl-const(i4 %x) {
  %t1 = shl i4 %x, 2
  %r = mul i4 %t1, 7
  ret i4 %r
}

define i4 @mul.shifted(i4 %x) {
  %t1 = mul i4 %x, 6
  %r = shl i4 %t1, 1
  ret i4 %r
}

define i4 @mul.neg-const(i4 %x) {
  %t1 = sub i4 0, %x
  %r = mul i4 %t1, 5
  ret i4 %r
}

define i4 @mul.neg-neg(i4 %x, i4 %y) {
  %t1 = sub i4 0, %x
  %t2 = sub i4 0, %y
  %r = mul i4 %t1, %t2
  ret i4 %r
}

define i4 @mul.by-bool(i1 %c, i4 %x) {
  %t1 = zext i1 %c to i4
  %r = mul i4 %t1, %x
  ret i4 %r
}

define i4 @mul.pow2(i4 %x) {
  %r = mul nuw nsw i4 %x, 4
  ret i4 %r
}

define i4 @mul.pow2.2(i4 %x) {
  %r = mul nuw i4 %x, 4
  ret i4 %r
}

define i4 @mul.shl-one(i4 %x, i4 %y) {
  %t1 = shl i4 1, %y
  %r = mul i4 %x, %t1
  ret i4 %r
}

define i4 @mul.distribute(i4 %x) {
  %t1 = add i4 %x, 6
  %r = mul i4 %t1, 7
  ret i4 %r
}

define i4 @mul.plus-self(i4 %x) {
  %t1 = mul i4 %x, -7
  %r = add i4 %t1, %x
  ret i4 %r
}

define i4 @mul.minus-self(i4 %x) {
  %t1 = mul i4 %x, 6
  %r = sub i4 %t1, %x
  ret i4 %r
}

define i4 @mul.from-self(i4 %x) {
  %t1 = mul i4 %x, 7
  %r = sub i4 %x, %t1
  ret i4 %r
}

define i4 @mul.factor(i4 %x, i4 %y, i4 %z) {
  %t1 = mul i4 %x, %y
  %t2 = mul i4 %x, %z
  %r = add i4 %t1, %t2
  ret i4 %r
}

define i4 @mul.shl-plus-self(i4 %x) {
  %t1 = shl i4 %x, 1
  %r = add i4 %t1, %x
  ret i4 %r
}

define i4 @mul.shl-minus-self(i4 %x) {
  %t1 = shl i4 %x, 2
  %r = sub i4 %t1, %x
  ret i4 %r
}
