; A function for each line of cast.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @cast.sel-const(i1 %c) {
  %t1 = select i1 %c, i4 -8, i4 -2
  %r = sext i4 %t1 to i8
  ret i8 %r
}

define i8 @cast.same(i8 %x) {
  %r = bitcast i8 %x to i8
  ret i8 %r
}

define ptr @cast.same.2(ptr %p) {
  %r = bitcast ptr %p to ptr
  ret ptr %r
}

define i16 @cast.bitcast-twice(i16 %x) {
  %t1 = bitcast i16 %x to half
  %r = bitcast half %t1 to i16
  ret i16 %r
}

define half @cast.bitcast-twice.2(half noundef %f) {
  %t1 = bitcast half %f to i16
  %r = bitcast i16 %t1 to half
  ret half %r
}

define i16 @zext.zext(i4 %n) {
  %t1 = zext i4 %n to i8
  %r = zext i8 %t1 to i16
  ret i16 %r
}

define i8 @zext.undo-nuw(i8 %x) {
  %t1 = trunc nuw i8 %x to i4
  %r = zext i4 %t1 to i8
  ret i8 %r
}

define i8 @zext.trunc(i8 %x) {
  %t1 = trunc i8 %x to i4
  %r = zext i4 %t1 to i8
  ret i8 %r
}

define i8 @zext.masked-trunc(i8 %x) {
  %t1 = trunc i8 %x to i4
  %t2 = and i4 %t1, 6
  %r = zext i4 %t2 to i8
  ret i8 %r
}

define i8 @zext.sign(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %r = zext i1 %t1 to i8
  ret i8 %r
}

define i8 @zext.bit(i8 %x) {
  %t1 = and i8 %x, 8
  %t2 = icmp ne i8 %t1, 0
  %r = zext i1 %t2 to i8
  ret i8 %r
}

define i8 @zext.low-bit(i8 %x) {
  %t1 = and i8 %x, 1
  %t2 = icmp ne i8 %t1, 0
  %r = zext i1 %t2 to i8
  call void @use.i1(i1 %t2)
  ret i8 %r
}

define i16 @sext.sext(i4 %n) {
  %t1 = sext i4 %n to i8
  %r = sext i8 %t1 to i16
  ret i16 %r
}

define i16 @sext.zext(i4 %n) {
  %t1 = zext i4 %n to i8
  %r = sext i8 %t1 to i16
  ret i16 %r
}

define i8 @sext.undo-nsw(i8 %x) {
  %t1 = trunc nsw i8 %x to i4
  %r = sext i4 %t1 to i8
  ret i8 %r
}

define i8 @sext.undo-known(i8 %x) {
  %t1 = ashr i8 %x, 4
  %t2 = trunc i8 %t1 to i4
  %r = sext i4 %t2 to i8
  ret i8 %r
}

define i8 @sext.sign(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %r = sext i1 %t1 to i8
  ret i8 %r
}

define i8 @sext.to-zext(i4 %n) {
  %t1 = and i4 %n, 7
  %r = sext i4 %t1 to i8
  ret i8 %r
}

define i4 @trunc.trunc(i16 %x) {
  %t1 = trunc i16 %x to i8
  %r = trunc i8 %t1 to i4
  ret i4 %r
}

define i4 @trunc.undo-ext(i4 %n) {
  %t1 = zext i4 %n to i8
  %r = trunc i8 %t1 to i4
  ret i4 %r
}

define i8 @trunc.less-ext(i4 %n) {
  %t1 = zext i4 %n to i16
  %r = trunc i16 %t1 to i8
  ret i8 %r
}

define i4 @trunc.past-ext(i8 %m) {
  %t1 = zext i8 %m to i16
  %r = trunc i16 %t1 to i4
  ret i4 %r
}

define i4 @trunc.needless-mask(i8 %x) {
  %t1 = and i8 %x, 15
  %r = trunc i8 %t1 to i4
  ret i4 %r
}

define i4 @trunc.lost-operand(i8 %x, i8 %y) {
  %t1 = and i8 %y, -16
  %t2 = add i8 %x, %t1
  %r = trunc i8 %t2 to i4
  ret i4 %r
}

define i4 @trunc.narrow(i4 %n, i8 %y) {
  %t1 = zext i4 %n to i8
  %t2 = add i8 %t1, %y
  %r = trunc i8 %t2 to i4
  ret i4 %r
}

define i4 @trunc.narrow.2(i8 %x, i4 %n) {
  %t1 = zext i4 %n to i8
  %t2 = sub i8 %x, %t1
  %r = trunc i8 %t2 to i4
  ret i4 %r
}

define i4 @trunc.narrow-shift(i4 %n) {
  %t1 = zext i4 %n to i8
  %t2 = shl i8 %t1, 2
  %r = trunc i8 %t2 to i4
  ret i4 %r
}

define i4 @trunc.narrow-select(i1 %c, i4 %n, i8 %y) {
  %t1 = zext i4 %n to i8
  %t2 = select i1 %c, i8 %t1, i8 %y
  %r = trunc i8 %t2 to i4
  ret i4 %r
}

define i4 @trunc.narrow-select.2(i1 %c, i8 %x, i4 %n) {
  %t1 = zext i4 %n to i8
  %t2 = select i1 %c, i8 %x, i8 %t1
  %r = trunc i8 %t2 to i4
  ret i4 %r
}

declare void @use.i1(i1)
