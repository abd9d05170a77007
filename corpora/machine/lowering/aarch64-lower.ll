; A function for each lowering rule of AArch64 that lower.ll leaves out.

define i64 @branch.bit(i64 %x) {
  %b = and i64 %x, 1099511627776
  %c = icmp eq i64 %b, 0
  br i1 %c, label %then, label %end
then:
  ret i64 1
end:
  ret i64 2
}

define i64 @branch.sign(i16 %x) {
  %c = icmp slt i16 %x, 0
  br i1 %c, label %then, label %end
then:
  ret i64 1
end:
  ret i64 2
}

define i64 @branch.zero(i32 %x) {
  %c = icmp ne i32 %x, 0
  br i1 %c, label %then, label %end
then:
  ret i64 1
end:
  ret i64 2
}

define i64 @test.both(i64 %x, i64 %y, i64 %z) {
  %a = icmp slt i64 %x, %y
  %b = icmp ugt i64 %y, %z
  %c = and i1 %a, %b
  %r = select i1 %c, i64 %x, i64 7
  ret i64 %r
}

define i64 @test.either(i64 %x, i64 %y, i64 %z) {
  %a = icmp eq i64 %x, %y
  %b = icmp sle i64 %y, %z
  %c = or i1 %a, %b
  %r = select i1 %c, i64 %x, i64 7
  ret i64 %r
}

define i64 @test.bits(i64 %x) {
  %b = and i64 %x, 240
  %c = icmp ne i64 %b, 0
  %r = select i1 %c, i64 %x, i64 7
  ret i64 %r
}

define i64 @branch.narrow(i8 %x, i8 %y) {
  %c = icmp slt i8 %x, %y
  br i1 %c, label %then, label %end
then:
  ret i64 1
end:
  ret i64 2
}

define i64 @branch.known() {
  %c = icmp ult i8 1, 2
  br i1 %c, label %then, label %end
then:
  ret i64 1
end:
  ret i64 2
}

define i64 @masks(i64 %x) {
  %a = mul i64 %x, 6148914691236517205
  %r = mul i64 %a, 252645135
  ret i64 %r
}

define i64 @insert(i64 %x, i64 %y) {
  %a = and i64 %x, -4081
  %m = and i64 %y, 255
  %b = shl i64 %m, 4
  %r = or i64 %a, %b
  ret i64 %r
}

define i16 @load.near(ptr %p, i64 %x) {
  %m = getelementptr i8, ptr %p, i64 3
  %r = load i16, ptr %m, align 1
  ret i16 %r
}

define void @store.near(ptr %p, i64 %x, i16 %y) {
  %m = getelementptr i8, ptr %p, i64 3
  store i16 %y, ptr %m, align 1
  ret void
}

define i16 @load.indexed(ptr %p, i64 %x) {
  %i = and i64 %x, 24
  %m = getelementptr i8, ptr %p, i64 %i
  %r = load i16, ptr %m, align 1
  ret i16 %r
}

define void @store.indexed(ptr %p, i64 %x, i16 %y) {
  %i = and i64 %x, 24
  %m = getelementptr i8, ptr %p, i64 %i
  store i16 %y, ptr %m, align 1
  ret void
}

define i16 @load.scaled(ptr %p, i64 %x) {
  %i = and i64 %x, 13
  %m = getelementptr i16, ptr %p, i64 %i
  %r = load i16, ptr %m, align 1
  ret i16 %r
}

define void @store.scaled(ptr %p, i64 %x, i16 %y) {
  %i = and i64 %x, 13
  %m = getelementptr i16, ptr %p, i64 %i
  store i16 %y, ptr %m, align 1
  ret void
}

define i16 @load.word(ptr %p, i64 %x) {
  %t = trunc i64 %x to i32
  %w = or i32 %t, 2
  %v = shl i32 %w, 30
  %i = ashr i32 %v, 30
  %j = sub i32 0, %i
  %m = getelementptr i16, ptr %p, i32 %j
  %r = load i16, ptr %m, align 1
  ret i16 %r
}

define void @store.word(ptr %p, i64 %x, i16 %y) {
  %t = trunc i64 %x to i32
  %w = or i32 %t, 2
  %v = shl i32 %w, 30
  %i = ashr i32 %v, 30
  %j = sub i32 0, %i
  %m = getelementptr i16, ptr %p, i32 %j
  store i16 %y, ptr %m, align 1
  ret void
}

define i128 @mul.high(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %r = mul i128 %a, %b
  ret i128 %r
}

define i64 @mul.long(i32 %x, i32 %y, i64 %z) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %p = mul i64 %a, %b
  %r = sub i64 %z, %p
  ret i64 %r
}

define i64 @select.abs(i64 %x) {
  %r = call i64 @llvm.abs.i64(i64 %x, i1 false)
  ret i64 %r
}

define i64 @select.count(i64 %x, i64 %y) {
  %c = icmp ult i64 %x, %y
  %n = zext i1 %c to i64
  %r = add i64 %y, %n
  ret i64 %r
}

define i64 @select.mask(i64 %x, i64 %y) {
  %c = icmp sgt i64 %x, %y
  %r = sext i1 %c to i64
  ret i64 %r
}

define i64 @select.other(i64 %x, i64 %y) {
  %c = icmp ule i64 %x, %y
  %n = sub i64 0, %y
  %r = select i1 %c, i64 %n, i64 %x
  ret i64 %r
}

define i64 @select.unit(i64 %x, i64 %y) {
  %c = icmp sge i64 %x, %y
  %r = select i1 %c, i64 %x, i64 1
  ret i64 %r
}

define i64 @word.number(i32 %x) {
  %s = add i32 %x, -7
  %r = zext i32 %s to i64
  ret i64 %r
}
