; A function for each line of select.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @sel.true(i8 %x, i8 %y) {
  %r = select i1 true, i8 %x, i8 %y
  ret i8 %r
}

define i8 @sel.false(i8 %x, i8 %y) {
  %r = select i1 false, i8 %x, i8 %y
  ret i8 %r
}

define i8 @sel.same(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 %x
  ret i8 %r
}

define i8 @sel.undef-cond(i8 %y) {
  %r = select i1 undef, i8 6, i8 %y
  ret i8 %r
}

define i8 @sel.undef-cond.2(i8 %x, i8 %y) {
  %r = select i1 undef, i8 %x, i8 %y
  ret i8 %r
}

define i8 @sel.poison-arm(i1 %c, i8 %x) {
  %r = select i1 %c, i8 poison, i8 %x
  ret i8 %r
}

define i8 @sel.undef-arm(i1 %c, i8 noundef %x) {
  %r = select i1 %c, i8 undef, i8 %x
  ret i8 %r
}

define i8 @sel.nest-t(i1 %c, i8 %x, i8 %y, i8 %z) {
  %t1 = select i1 %c, i8 %x, i8 %y
  %r = select i1 %c, i8 %t1, i8 %z
  ret i8 %r
}

define i8 @sel.nest-f(i1 %c, i8 %x, i8 %y, i8 %z) {
  %t1 = select i1 %c, i8 %y, i8 %z
  %r = select i1 %c, i8 %x, i8 %t1
  ret i8 %r
}

define i8 @sel.not(i1 %c, i8 %x, i8 %y) {
  %t1 = xor i1 %c, true
  %r = select i1 %t1, i8 %x, i8 %y
  ret i8 %r
}

define ptr @sel.true.2(ptr %x, ptr %y) {
  %r = select i1 true, ptr %x, ptr %y
  ret ptr %r
}

define ptr @sel.false.2(ptr %x, ptr %y) {
  %r = select i1 false, ptr %x, ptr %y
  ret ptr %r
}

define ptr @sel.same.2(i1 %c, ptr %x) {
  %r = select i1 %c, ptr %x, ptr %x
  ret ptr %r
}

define ptr @sel.undef-cond.3(ptr %x, ptr %y) {
  %r = select i1 undef, ptr %x, ptr %y
  ret ptr %r
}

define ptr @sel.poison-arm.2(i1 %c, ptr %x) {
  %r = select i1 %c, ptr poison, ptr %x
  ret ptr %r
}

define ptr @sel.undef-arm.2(i1 %c, ptr noundef %x) {
  %r = select i1 %c, ptr undef, ptr %x
  ret ptr %r
}

define ptr @sel.nest-t.2(i1 %c, ptr %x, ptr %y, ptr %z) {
  %t1 = select i1 %c, ptr %x, ptr %y
  %r = select i1 %c, ptr %t1, ptr %z
  ret ptr %r
}

define ptr @sel.nest-f.2(i1 %c, ptr %x, ptr %y, ptr %z) {
  %t1 = select i1 %c, ptr %y, ptr %z
  %r = select i1 %c, ptr %x, ptr %t1
  ret ptr %r
}

define ptr @sel.not.2(i1 %c, ptr %x, ptr %y) {
  %t1 = xor i1 %c, true
  %r = select i1 %t1, ptr %x, ptr %y
  ret ptr %r
}

define i1 @sel.cond-t(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %c, i1 %d
  ret i1 %r
}

define i1 @sel.cond-f(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 %c
  ret i1 %r
}

define i1 @sel.ncond-t(i1 %c, i1 %d) {
  %t1 = xor i1 %c, true
  %r = select i1 %c, i1 %t1, i1 %d
  ret i1 %r
}

define i1 @sel.ncond-f(i1 %c, i1 %d) {
  %t1 = xor i1 %c, true
  %r = select i1 %c, i1 %d, i1 %t1
  ret i1 %r
}

define i8 @sel.ext-cond(i1 %c, i8 %x) {
  %t1 = zext i1 %c to i8
  %r = select i1 %c, i8 %t1, i8 %x
  ret i8 %r
}

define i8 @sel.ext-cond.2(i1 %c, i8 %x) {
  %t1 = zext i1 %c to i8
  %r = select i1 %c, i8 %x, i8 %t1
  ret i8 %r
}

define i8 @sel.implied-t(i1 %c, i1 %d, i8 %x, i8 %y, i8 %z) {
  %t1 = or i1 %c, %d
  %t2 = select i1 %t1, i8 %x, i8 %y
  %r = select i1 %c, i8 %t2, i8 %z
  ret i8 %r
}

define i8 @sel.implied-t.2(i1 %c, i1 %d, i8 %x, i8 %y, i8 %z) {
  %t1 = and i1 %c, %d
  %t2 = select i1 %c, i8 %x, i8 %y
  %r = select i1 %t1, i8 %t2, i8 %z
  ret i8 %r
}

define i8 @sel.implied-f(i1 %c, i8 %x, i1 %d, i8 %y, i8 %z) {
  %t1 = and i1 %c, %d
  %t2 = select i1 %t1, i8 %y, i8 %z
  %r = select i1 %c, i8 %x, i8 %t2
  ret i8 %r
}

define i8 @sel.implied-f.2(i1 %c, i1 %d, i8 %x, i8 %y, i8 %z) {
  %t1 = or i1 %c, %d
  %t2 = select i1 %c, i8 %y, i8 %z
  %r = select i1 %t1, i8 %x, i8 %t2
  ret i8 %r
}

define i1 @sel.bool-xor(i1 %c, i1 %d) {
  %t1 = xor i1 %d, true
  %r = select i1 %c, i1 %t1, i1 %d
  ret i1 %r
}

define i1 @sel.bool-or(i8 %w) {
  %t1 = trunc i8 %w to i1
  %t2 = icmp ult i8 %w, 9
  %r = select i1 %t1, i1 true, i1 %t2
  ret i1 %r
}

define i1 @sel.bool-and(i8 %w) {
  %t1 = trunc i8 %w to i1
  %t2 = icmp ult i8 %w, 9
  %r = select i1 %t1, i1 %t2, i1 false
  ret i1 %r
}

define i1 @sel.bool-andn(i8 %w) {
  %t1 = trunc i8 %w to i1
  %t2 = icmp ult i8 %w, 9
  %r = select i1 %t1, i1 false, i1 %t2
  ret i1 %r
}

define i1 @sel.bool-orn(i8 %w) {
  %t1 = trunc i8 %w to i1
  %t2 = icmp ult i8 %w, 9
  %r = select i1 %t1, i1 %t2, i1 true
  ret i1 %r
}

define i1 @sel.bool-or.2(i1 %c, i1 %d) {
  %r = select i1 %c, i1 true, i1 %d
  ret i1 %r
}

define i1 @sel.bool-and.2(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}

define i1 @sel.bool-andn.2(i1 %c, i1 %d) {
  %r = select i1 %c, i1 false, i1 %d
  ret i1 %r
}

define i1 @sel.bool-orn.2(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 true
  ret i1 %r
}

define i8 @sel.zext(i1 %c) {
  %r = select i1 %c, i8 1, i8 0
  ret i8 %r
}

define i8 @sel.sext(i1 %c) {
  %r = select i1 %c, i8 -1, i8 0
  ret i8 %r
}

define i8 @sel.zext-not(i1 %c) {
  %r = select i1 %c, i8 0, i8 1
  ret i8 %r
}

define i8 @sel.sext-not(i1 %c) {
  %r = select i1 %c, i8 0, i8 -1
  ret i8 %r
}
