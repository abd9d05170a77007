; A function for each line of bits.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i16 @bits.swap-twice(i16 %x) {
  %t1 = call i16 @llvm.bswap.i16(i16 %x)
  %r = call i16 @llvm.bswap.i16(i16 %t1)
  ret i16 %r
}

define i8 @bits.guarded-count(i8 %x) {
  %t1 = icmp eq i8 %x, 0
  %t2 = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  %r = select i1 %t1, i8 8, i8 %t2
  ret i8 %r
}

define i8 @bits.guarded-count.2(i8 %x) {
  %t1 = icmp ne i8 %x, 0
  %t2 = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %r = select i1 %t1, i8 %t2, i8 8
  ret i8 %r
}

define i1 @bits.count-is-width(i8 %x) {
  %t1 = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  %r = icmp eq i8 %t1, 8
  ret i1 %r
}

define i16 @bits.resized-count(i8 %x) {
  %t1 = icmp eq i8 %x, 0
  %t2 = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  %t3 = zext i8 %t2 to i16
  %r = select i1 %t1, i16 8, i16 %t3
  ret i16 %r
}

define i16 @bits.resized-count.2(i8 %x) {
  %t1 = icmp ne i8 %x, 0
  %t2 = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  %t3 = zext i8 %t2 to i16
  %r = select i1 %t1, i16 %t3, i16 8
  ret i16 %r
}

declare i16 @llvm.bswap.i16(i16)
declare i8 @llvm.ctlz.i8(i8, i1)
