; A function for each line of shift.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @shift.by-zero(i8 %x) {
  %r = shl i8 %x, 0
  ret i8 %r
}

define i8 @shift.of-zero(i8 %x) {
  %r = shl i8 0, %x
  ret i8 %r
}

define i8 @shift.too-far(i8 %x) {
  %r = shl i8 %x, 15
  ret i8 %r
}

define i1 @shift.bool(i1 %x, i1 %y) {
  %r = shl i1 %x, %y
  ret i1 %r
}

define i8 @shift.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 10, i8 3
  %r = shl i8 %t1, 2
  ret i8 %r
}

define i8 @shift.sel-amount(i1 %c) {
  %t1 = select i1 %c, i8 3, i8 1
  %r = shl i8 12, %t1
  ret i8 %r
}

define i8 @shl.all-out(i8 %x) {
  %t1 = and i8 %x, -32
  %r = shl i8 %t1, 3
  ret i8 %r
}

define i8 @shl.shl(i8 %x) {
  %t1 = shl i8 %x, 2
  %r = shl i8 %t1, 3
  ret i8 %r
}

define i8 @shl.undo-exact(i8 %x, i8 %y) {
  %t1 = lshr exact i8 %x, %y
  %r = shl i8 %t1, %y
  ret i8 %r
}

define i8 @shl.clear-low(i8 %x) {
  %t1 = lshr i8 %x, 3
  %r = shl i8 %t1, 3
  ret i8 %r
}

define i8 @shl.exact-less(i8 %x) {
  %t1 = lshr exact i8 %x, 3
  %r = shl i8 %t1, 2
  ret i8 %r
}

define i8 @shl.exact-more(i8 %x) {
  %t1 = lshr exact i8 %x, 1
  %r = shl i8 %t1, 2
  ret i8 %r
}

define i4 @shl.needless-mask(i4 %x) {
  %t1 = and i4 %x, -7
  %r = shl i4 %t1, 3
  ret i4 %r
}

define i8 @shl.const-const(i8 %x) {
  %t1 = shl i8 5, %x
  %r = shl i8 %t1, 3
  ret i8 %r
}

define i8 @shl.add-const(i8 %x) {
  %t1 = add i8 %x, 9
  %r = shl i8 %t1, 1
  ret i8 %r
}

define i8 @lshr.all-out(i8 %x) {
  %t1 = and i8 %x, 3
  %r = lshr i8 %t1, 2
  ret i8 %r
}

define i8 @lshr.lshr(i8 %x) {
  %t1 = lshr i8 %x, 3
  %r = lshr i8 %t1, 3
  ret i8 %r
}

define i8 @lshr.undo-nuw(i8 %x, i8 %y) {
  %t1 = shl nuw i8 %x, %y
  %r = lshr i8 %t1, %y
  ret i8 %r
}

define i8 @lshr.clear-high(i8 %x) {
  %t1 = shl i8 %x, 1
  %r = lshr i8 %t1, 1
  ret i8 %r
}

define i8 @lshr.nuw-less(i8 %x) {
  %t1 = shl nuw i8 %x, 3
  %r = lshr i8 %t1, 2
  ret i8 %r
}

define i8 @lshr.nuw-more(i8 %x) {
  %t1 = shl nuw i8 %x, 2
  %r = lshr i8 %t1, 3
  ret i8 %r
}

define i8 @lshr.needless-mask(i8 %x) {
  %t1 = and i8 %x, -7
  %r = lshr i8 %t1, 3
  ret i8 %r
}

define i8 @lshr.sign-of-ashr(i8 %x, i8 %y) {
  %t1 = ashr i8 %x, %y
  %r = lshr i8 %t1, 7
  ret i8 %r
}

define i8 @lshr.sign-of-bool(i1 %c) {
  %t1 = sext i1 %c to i8
  %r = lshr i8 %t1, 7
  ret i8 %r
}

define i8 @ashr.all-sign(i8 %x, i8 %y) {
  %t1 = ashr i8 %x, 7
  %r = ashr i8 %t1, %y
  ret i8 %r
}

define i8 @ashr.ashr(i8 %x) {
  %t1 = ashr i8 %x, 3
  %r = ashr i8 %t1, 1
  ret i8 %r
}

define i8 @ashr.undo-nsw(i8 %x, i8 %y) {
  %t1 = shl nsw i8 %x, %y
  %r = ashr i8 %t1, %y
  ret i8 %r
}

define i8 @ashr.undo-known(i8 %x, i1 %p, i1 %q) {
  %t1 = ashr i8 %x, 2
  %t2 = sext i1 %q to i8
  %t3 = select i1 %p, i8 %t1, i8 %t2
  %t4 = shl i8 %t3, 2
  %r = ashr i8 %t4, 2
  ret i8 %r
}

define i8 @ashr.nsw-less(i8 %x) {
  %t1 = shl nsw i8 %x, 3
  %r = ashr i8 %t1, 2
  ret i8 %r
}

define i8 @ashr.nsw-more(i8 %x) {
  %t1 = shl nsw i8 %x, 1
  %r = ashr i8 %t1, 2
  ret i8 %r
}

define i8 @ashr.to-lshr(i8 %x, i8 %y) {
  %t1 = and i8 %x, 127
  %r = ashr exact i8 %t1, %y
  ret i8 %r
}

define i16 @ashr.to-sext(i8 %n) {
  %t1 = zext i8 %n to i16
  %t2 = shl i16 %t1, 8
  %r = ashr i16 %t2, 8
  ret i16 %r
}

define i8 @funnel.by-zero(i8 %x, i8 %y) {
  %r = call i8 @llvm.fshl.i8(i8 %x, i8 %y, i8 0)
  ret i8 %r
}

define i8 @funnel.by-zero.2(i8 %x, i8 %y) {
  %r = call i8 @llvm.fshr.i8(i8 %x, i8 %y, i8 0)
  ret i8 %r
}

declare i8 @llvm.fshl.i8(i8, i8, i8)
declare i8 @llvm.fshr.i8(i8, i8, i8)
