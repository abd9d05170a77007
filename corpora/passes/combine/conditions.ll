; A function for each line of conditions.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i1 @cond.contradiction(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, %y
  %t2 = icmp ne i8 %x, %y
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.tautology(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, %y
  %t2 = icmp ne i8 %x, %y
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.meet(i8 %x, i8 %y) {
  %t1 = icmp ne i8 %x, %y
  %t2 = icmp ule i8 %x, %y
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.join(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, %y
  %t2 = icmp ult i8 %x, %y
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.eq-decides(i8 %x) {
  %t1 = icmp eq i8 %x, 5
  %t2 = icmp eq i8 %x, 6
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.ne-decides(i8 %x) {
  %t1 = icmp ne i8 %x, 10
  %t2 = icmp eq i8 %x, 9
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.ne-implied(i8 %x) {
  %t1 = icmp ne i8 %x, 12
  %t2 = icmp ult i8 %x, 6
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.eq-implied(i8 %x) {
  %t1 = icmp eq i8 %x, 10
  %t2 = icmp ult i8 %x, 12
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.tighter(i8 %x) {
  %t1 = icmp ult i8 %x, 6
  %t2 = icmp ult i8 %x, 12
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.looser(i8 %x) {
  %t1 = icmp ult i8 %x, 9
  %t2 = icmp ult i8 %x, 3
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.empty-range(i8 %x) {
  %t1 = icmp ugt i8 %x, 12
  %t2 = icmp ult i8 %x, 6
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.full-range(i8 %x) {
  %t1 = icmp ugt i8 %x, 10
  %t2 = icmp ult i8 %x, 12
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.inside(i8 %x) {
  %t1 = icmp ugt i8 %x, 9
  %t2 = icmp ult i8 %x, 12
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.outside(i8 %x) {
  %t1 = icmp ult i8 %x, 9
  %t2 = icmp ugt i8 %x, 12
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.one-bit-apart(i8 %x) {
  %t1 = icmp eq i8 %x, 6
  %t2 = icmp eq i8 %x, 7
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.neighbours(i8 %x) {
  %t1 = icmp ne i8 %x, 1
  %t2 = icmp ne i8 %x, 2
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.index(i8 %x, i8 %y) {
  %t1 = icmp sgt i8 %x, -1
  %t2 = and i8 %y, 127
  %t3 = icmp slt i8 %x, %t2
  %r = and i1 %t1, %t3
  ret i1 %r
}

define i1 @cond.index.2(i8 %x, i8 %y) {
  %t1 = icmp slt i8 %x, 0
  %t2 = and i8 %y, 127
  %t3 = icmp sge i8 %x, %t2
  %r = or i1 %t1, %t3
  ret i1 %r
}

define i1 @cond.above-nonzero(i8 %x, i8 %y) {
  %t1 = icmp ne i8 %x, 0
  %t2 = icmp ult i8 %y, %x
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.above-nonzero.2(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, 0
  %t2 = icmp uge i8 %y, %x
  %r = or i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.masks-clear(i8 %x) {
  %t1 = and i8 %x, 9
  %t2 = icmp eq i8 %t1, 0
  %t3 = and i8 %x, 3
  %t4 = icmp eq i8 %t3, 0
  %r = and i1 %t2, %t4
  ret i1 %r
}

define i1 @cond.bits-set(i8 %x) {
  %t1 = and i8 %x, 16
  %t2 = icmp ne i8 %t1, 0
  %t3 = and i8 %x, 8
  %t4 = icmp ne i8 %t3, 0
  %r = and i1 %t2, %t4
  ret i1 %r
}

define i1 @cond.both-zero(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, 0
  %t2 = icmp eq i8 %y, 0
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.both-ones(i8 %x, i8 %y) {
  %t1 = icmp eq i8 %x, -1
  %t2 = icmp eq i8 %y, -1
  %r = and i1 %t1, %t2
  ret i1 %r
}

define i1 @cond.signs(i8 %x, i8 %y) {
  %t1 = icmp slt i8 %x, 0
  %t2 = icmp slt i8 %y, 0
  %r = and i1 %t1, %t2
  ret i1 %r
}
