; A function for each lowering rule of Hexagon that lower.ll leaves out.

define i32 @load.indexed(ptr %p, i32 %x) {
  %i = and i32 %x, 3
  %at = getelementptr i16, ptr %p, i32 %i
  %h = load i16, ptr %at
  %r = sext i16 %h to i32
  ret i32 %r
}

define i32 @store.indexed(ptr %p, i32 %x) {
  %r = and i32 %x, 3
  %at = getelementptr i32, ptr %p, i32 %r
  store i32 %x, ptr %at
  ret i32 %r
}

define i32 @test.bit(i32 %x, i32 %y) {
  %b = and i32 %x, 4096
  %c = icmp eq i32 %b, 0
  %r = select i1 %c, i32 %y, i32 77
  ret i32 %r
}

define i32 @test.mask(i32 %x, i32 %y) {
  %b = and i32 %x, %y
  %c = icmp ne i32 %b, 0
  %r = select i1 %c, i32 100000, i32 -5
  ret i32 %r
}

define i32 @test.below(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, 1000
  %r = select i1 %c, i32 9, i32 %y
  ret i32 %r
}

define i32 @set.sign(i32 %x) {
  %c = icmp slt i32 %x, 0
  %r = zext i1 %c to i32
  ret i32 %r
}

define i32 @set.mask(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = sext i1 %c to i32
  ret i32 %r
}

define i32 @field(i32 %x) {
  %s = lshr i32 %x, 7
  %r = and i32 %s, 4095
  ret i32 %r
}

define i32 @field.low(i32 %x) {
  %r = and i32 %x, 1048575
  ret i32 %r
}

define i32 @field.sign(i13 %x) {
  %r = sext i13 %x to i32
  ret i32 %r
}

define i32 @rotate(i32 %x) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 5)
  ret i32 %r
}

define i32 @bit(i32 %x, i32 %y) {
  %n = and i32 %y, 31
  %b = shl i32 1, %n
  %t = xor i32 %x, %b
  %r = or i32 %t, 65536
  ret i32 %r
}

define i32 @scaled(i32 %x, i32 %y) {
  %s = shl i32 %y, 6
  %r = add i32 %x, %s
  ret i32 %r
}

define i32 @shifted(i32 %x, i32 %y) {
  %s = lshr i32 %y, 9
  %r = xor i32 %x, %s
  ret i32 %r
}

define i32 @accumulate(i32 %x, i32 %y, i32 %z) {
  %m = mul i32 %y, %z
  %r = add i32 %x, %m
  ret i32 %r
}

define i32 @abs(i32 %x) {
  %r = call i32 @llvm.abs.i32(i32 %x, i1 false)
  ret i32 %r
}
