; A function for each line of select_compare.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i5 @sel.below-min(i5 %x, i5 %y, i5 %z) {
  %t1 = icmp slt i5 %x, -16
  %r = select i1 %t1, i5 %y, i5 %z
  ret i5 %r
}

define i5 @sel.above-max(i5 %x, i5 %y, i5 %z) {
  %t1 = icmp sgt i5 %x, 15
  %r = select i1 %t1, i5 %y, i5 %z
  ret i5 %r
}

define i8 @sel.eq-arms(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, %y
  %r = select i1 %t1, i8 %x, i8 %y
  ret i8 %r
}

define i8 @sel.eq-const(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, 6
  %r = select i1 %t1, i8 %x, i8 %y
  ret i8 %r
}

define i8 @sel.eq-const.2(i8 %x, i8 %y) {
  %t1 = icmp ne i8 %x, 12
  %r = select i1 %t1, i8 %y, i8 %x
  ret i8 %r
}

define i8 @sel.eq-identity(i8 %x, i8 %z, i8 %y) {
  %t1 = icmp eq i8 %x, 0
  %t2 = add i8 %z, %x
  %r = select i1 %t1, i8 %t2, i8 %y
  ret i8 %r
}

define i8 @sel.eq-identity.2(i8 %x, i8 %y, i8 %z) {
  %t1 = icmp ne i8 %x, 0
  %t2 = add i8 %z, %x
  %r = select i1 %t1, i8 %y, i8 %t2
  ret i8 %r
}

define half @sel.f-eq(half %f) {
  %t1 = fcmp oeq half %f, 1.0
  %r = select i1 %t1, half %f, half 1.0
  ret half %r
}

define half @sel.f-ne(half %f) {
  %t1 = fcmp une half %f, 2.5
  %r = select i1 %t1, half %f, half 2.5
  ret half %r
}

define i8 @sel.bit(i8 %x) {
  %t1 = and i8 %x, 4
  %t2 = icmp eq i8 %t1, 0
  %r = select i1 %t2, i8 -8, i8 0
  ret i8 %r
}

define i4 @sel.bit.2(i4 %x) {
  %t1 = and i4 %x, 4
  %t2 = icmp eq i4 %t1, 0
  %r = select i1 %t2, i4 7, i4 -8
  ret i4 %r
}

define i8 @sel.bit-inv(i8 %x) {
  %t1 = and i8 %x, 2
  %t2 = icmp eq i8 %t1, 0
  %r = select i1 %t2, i8 1, i8 -7
  ret i8 %r
}

define i4 @sel.bit-inv.2(i4 %x) {
  %t1 = and i4 %x, 4
  %t2 = icmp eq i4 %t1, 0
  %r = select i1 %t2, i4 -7, i4 -8
  ret i4 %r
}

define i8 @sel.bit.3(i8 %x) {
  %t1 = and i8 %x, 16
  %t2 = icmp ne i8 %t1, 0
  %r = select i1 %t2, i8 -2, i8 -4
  ret i8 %r
}

define i8 @sel.bit-inv.3(i8 %x) {
  %t1 = and i8 %x, 8
  %t2 = icmp ne i8 %t1, 0
  %r = select i1 %t2, i8 -7, i8 9
  ret i8 %r
}

define i8 @sel.sign-or(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %r = select i1 %t1, i8 -1, i8 9
  ret i8 %r
}

define i8 @sel.sign(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %r = select i1 %t1, i8 12, i8 9
  ret i8 %r
}

define i8 @sel.adjust-gt(i8 %x) {
  %t1 = icmp sgt i8 %x, 6
  %r = select i1 %t1, i8 %x, i8 7
  ret i8 %r
}

define i8 @sel.adjust-gt.2(i8 %x) {
  %t1 = icmp sgt i8 %x, 3
  %r = select i1 %t1, i8 4, i8 %x
  ret i8 %r
}

define i8 @sel.adjust-lt(i8 %x) {
  %t1 = icmp slt i8 %x, 3
  %r = select i1 %t1, i8 %x, i8 2
  ret i8 %r
}

define i8 @sel.adjust-lt.2(i8 %x) {
  %t1 = icmp slt i8 %x, 10
  %r = select i1 %t1, i8 9, i8 %x
  ret i8 %r
}

define i5 @sel.max-max(i5 noundef %x, i5 noundef %y) {
  %t1 = icmp sgt i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp sgt i5 %t2, %x
  %r = select i1 %t3, i5 %t2, i5 %x
  ret i5 %r
}

define i5 @sel.max-max.2(i5 noundef %x, i5 noundef %y) {
  %t1 = icmp ugt i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp ugt i5 %t2, %x
  %r = select i1 %t3, i5 %t2, i5 %x
  ret i5 %r
}

define i5 @sel.max-max.3(i5 noundef %x, i5 noundef %y) {
  %t1 = icmp sgt i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp sgt i5 %x, %t2
  %r = select i1 %t3, i5 %x, i5 %t2
  ret i5 %r
}

define i5 @sel.max-max.4(i5 noundef %x, i5 noundef %y) {
  %t1 = icmp ugt i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp ugt i5 %x, %t2
  %r = select i1 %t3, i5 %x, i5 %t2
  ret i5 %r
}

define i5 @sel.max-min(i5 %x, i5 %y) {
  %t1 = icmp slt i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp sgt i5 %t2, %x
  %r = select i1 %t3, i5 %t2, i5 %x
  ret i5 %r
}

define i5 @sel.max-min.2(i5 %x, i5 %y) {
  %t1 = icmp ult i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp ugt i5 %t2, %x
  %r = select i1 %t3, i5 %t2, i5 %x
  ret i5 %r
}

define i5 @sel.max-min.3(i5 %x, i5 %y) {
  %t1 = icmp slt i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp sgt i5 %x, %t2
  %r = select i1 %t3, i5 %x, i5 %t2
  ret i5 %r
}

define i5 @sel.max-min.4(i5 %x, i5 %y) {
  %t1 = icmp ult i5 %x, %y
  %t2 = select i1 %t1, i5 %x, i5 %y
  %t3 = icmp ugt i5 %x, %t2
  %r = select i1 %t3, i5 %x, i5 %t2
  ret i5 %r
}

define i8 @sel.adjust-sext(i5 %n) {
  %t1 = icmp sgt i5 %n, 5
  %t2 = sext i5 %n to i8
  %r = select i1 %t1, i8 %t2, i8 6
  ret i8 %r
}

define i8 @sel.adjust-sext.2(i5 %n) {
  %t1 = icmp sgt i5 %n, 3
  %t2 = sext i5 %n to i8
  %r = select i1 %t1, i8 4, i8 %t2
  ret i8 %r
}

define i8 @sel.adjust-zext(i5 %n) {
  %t1 = icmp ugt i5 %n, 6
  %t2 = zext i5 %n to i8
  %r = select i1 %t1, i8 %t2, i8 7
  ret i8 %r
}

define i8 @sel.adjust-zext.2(i5 %n) {
  %t1 = icmp ugt i5 %n, 6
  %t2 = zext i5 %n to i8
  %r = select i1 %t1, i8 7, i8 %t2
  ret i8 %r
}
