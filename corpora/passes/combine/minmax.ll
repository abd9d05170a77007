; A function for each line of minmax.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @minmax.from-select(i8 %x, i8 %y) {
  %t1 = icmp slt i8 %x, %y
  %r = select i1 %t1, i8 %x, i8 %y
  ret i8 %r
}

define i8 @minmax.self(i8 %x) {
  %r = call i8 @llvm.smin.i8(i8 %x, i8 %x)
  ret i8 %r
}

define i8 @minmax.identity(i8 %x) {
  %r = call i8 @llvm.smin.i8(i8 %x, i8 127)
  ret i8 %r
}

define i8 @minmax.saturated(i8 %x) {
  %r = call i8 @llvm.smin.i8(i8 %x, i8 -128)
  ret i8 %r
}

define i8 @minmax.reassoc-c(i8 %x) {
  %t1 = call i8 @llvm.smin.i8(i8 %x, i8 7)
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 10)
  ret i8 %r
}

define i8 @minmax.sel-const(i1 %c) {
  %t1 = select i1 %c, i8 3, i8 12
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 10)
  ret i8 %r
}

define i8 @minmax.empty-clamp(i8 %x) {
  %t1 = call i8 @llvm.smax.i8(i8 %x, i8 7)
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 7)
  ret i8 %r
}

define i8 @minmax.not-not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = xor i8 %y, -1
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 %t2)
  ret i8 %r
}

define i8 @minmax.not(i8 %x, i8 %y) {
  %t1 = xor i8 %x, -1
  %t2 = call i8 @llvm.smin.i8(i8 %t1, i8 %y)
  %r = xor i8 %t2, -1
  ret i8 %r
}

define i1 @minmax.bound(i8 %x, i8 %y) {
  %t1 = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  %r = icmp sgt i8 %t1, %x
  ret i1 %r
}

define i8 @minmax.other(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %t2 = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  %r = sub i8 %t1, %t2
  ret i8 %r
}

define i8 @minmax.narrow(i4 %n, i4 %m) {
  %t1 = sext i4 %n to i8
  %t2 = sext i4 %m to i8
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 %t2)
  ret i8 %r
}

define i8 @sel.max-max(i8 %x, i8 %y) {
  %t1 = call i8 @llvm.smin.i8(i8 %x, i8 %y)
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 %x)
  ret i8 %r
}

define i8 @sel.max-min(i8 %x, i8 %y) {
  %t1 = call i8 @llvm.smax.i8(i8 %x, i8 %y)
  %r = call i8 @llvm.smin.i8(i8 %t1, i8 %x)
  ret i8 %r
}

define i8 @abs.from-select(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %t2 = sub nsw i8 0, %x
  %r = select i1 %t1, i8 %t2, i8 %x
  ret i8 %r
}

define i8 @abs.from-select.2(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %t2 = sub i8 0, %x
  %r = select i1 %t1, i8 %t2, i8 %x
  ret i8 %r
}

define i8 @abs.from-select.3(i8 %x) {
  %t1 = icmp sgt i8 %x, 0
  %t2 = sub nsw i8 0, %x
  %r = select i1 %t1, i8 %x, i8 %t2
  ret i8 %r
}

define i8 @abs.from-select.4(i8 %x) {
  %t1 = icmp sgt i8 %x, 0
  %t2 = sub i8 0, %x
  %r = select i1 %t1, i8 %x, i8 %t2
  ret i8 %r
}

define i8 @abs.negated(i8 %x) {
  %t1 = icmp slt i8 %x, 0
  %t2 = sub i8 0, %x
  %r = select i1 %t1, i8 %x, i8 %t2
  ret i8 %r
}

define i8 @abs.negated.2(i8 %x) {
  %t1 = icmp sgt i8 %x, 0
  %t2 = sub i8 0, %x
  %r = select i1 %t1, i8 %t2, i8 %x
  ret i8 %r
}

define i8 @abs.from-max(i8 %x) {
  %t1 = sub i8 0, %x
  %r = call i8 @llvm.smax.i8(i8 %x, i8 %t1)
  ret i8 %r
}

define i8 @abs.abs(i8 %x) {
  %t1 = call i8 @llvm.abs.i8(i8 %x, i1 false)
  %r = call i8 @llvm.abs.i8(i8 %t1, i1 true)
  ret i8 %r
}

define i8 @abs.neg(i8 %x) {
  %t1 = sub i8 0, %x
  %r = call i8 @llvm.abs.i8(i8 %t1, i1 true)
  ret i8 %r
}

define i8 @abs.not-negative(i8 %x) {
  %t1 = and i8 %x, 127
  %r = call i8 @llvm.abs.i8(i8 %t1, i1 false)
  ret i8 %r
}

define i8 @sat.from-select(i8 %x, i8 %y) {
  %t1 = icmp ugt i8 %x, %y
  %t2 = sub i8 %x, %y
  %r = select i1 %t1, i8 %t2, i8 0
  ret i8 %r
}

define i8 @sat.from-select.2(i8 %x, i8 %y) {
  %t1 = icmp ult i8 %x, %y
  %t2 = sub i8 %x, %y
  %r = select i1 %t1, i8 0, i8 %t2
  ret i8 %r
}

define i8 @sat.from-max(i8 %x, i8 %y) {
  %t1 = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  %r = sub i8 %t1, %y
  ret i8 %r
}

define i8 @sat.from-min(i8 %x, i8 %y) {
  %t1 = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = sub i8 %x, %t1
  ret i8 %r
}

define i8 @sat.from-carry(i8 %x, i8 %y) {
  %t1 = add i8 %x, %y
  %t2 = icmp ult i8 %t1, %x
  %r = select i1 %t2, i8 -1, i8 %t1
  ret i8 %r
}

define i8 @sat.zero(i8 %x) {
  %r = call i8 @llvm.uadd.sat.i8(i8 %x, i8 0)
  ret i8 %r
}

define i8 @sat.self(i8 %x) {
  %r = call i8 @llvm.usub.sat.i8(i8 %x, i8 %x)
  ret i8 %r
}

declare i8 @llvm.abs.i8(i8, i1)
declare i8 @llvm.smax.i8(i8, i8)
declare i8 @llvm.smin.i8(i8, i8)
declare i8 @llvm.uadd.sat.i8(i8, i8)
declare i8 @llvm.umax.i8(i8, i8)
declare i8 @llvm.umin.i8(i8, i8)
declare i8 @llvm.usub.sat.i8(i8, i8)
