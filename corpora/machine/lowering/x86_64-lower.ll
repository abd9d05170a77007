; A function for each rule of x86-64's lowering and address selection that the shared corpus does not reach.

@bytes = global [64 x i8] c"0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[_]^_`abcdefghijklmno"
@mine = thread_local global [2 x i32] [i32 3, i32 4]

@zeros = global [512 x i8] zeroinitializer

define i64 @test.bit(i64 %x, i64 %y) {
  %n = and i64 %y, 63
  %s = lshr i64 %x, %n
  %b = and i64 %s, 1
  %c = icmp eq i64 %b, 0
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

define i64 @test.mask(i64 %x, i64 %y) {
  %b = and i64 %x, 12
  %c = icmp eq i64 %b, 0
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

define i64 @test.sign(i64 %x, i64 %y) {
  %c = icmp sgt i64 %x, -1
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

define i32 @test.narrow(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 %x, i32 7
  ret i32 %r
}

define i32 @test.half(i32 %x, i32 %y) {
  %z = lshr i32 %y, 3
  %c = icmp ult i32 %x, %z
  %r = select i1 %c, i32 %x, i32 7
  ret i32 %r
}

define i64 @test.const(i64 %x, i64 %y) {
  %c = icmp ult i64 %x, 99
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

define i128 @carry(i128 %x, i128 %y) {
  %r = add i128 %x, %y
  ret i128 %r
}

define i64 @set.sign(i64 %x, i64 %y) {
  %c = icmp slt i64 %x, 0
  %r = zext i1 %c to i64
  ret i64 %r
}

define i128 @select.step(i128 %x, i128 %y) {
  %c = icmp ult i128 %x, %y
  %r = select i1 %c, i128 8, i128 7
  ret i128 %r
}

define i32 @count.half(i32 %x, i32 %y) {
  %r = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %r
}

define i64 @count(i64 %x, i64 %y) {
  %a = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
  %b = call i64 @llvm.cttz.i64(i64 %y, i1 false)
  %r = mul i64 %a, %b
  ret i64 %r
}

define i64 @reverse(i64 %x, i64 %y) {
  %a = call i64 @llvm.bswap.i64(i64 %x)
  %b = call i64 @llvm.bitreverse.i64(i64 %y)
  %r = sub i64 %a, %b
  ret i64 %r
}

define i32 @rotate.half(i32 %x, i32 %y) {
  %a = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 5)
  %r = call i32 @llvm.fshr.i32(i32 %a, i32 %a, i32 %y)
  ret i32 %r
}

define i64 @rotate(i64 %x, i64 %y) {
  %a = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 %y)
  %r = call i64 @llvm.fshr.i64(i64 %a, i64 %x, i64 %y)
  ret i64 %r
}

define i64 @bmi.lowest(i64 %x, i64 %y) {
  %a = add i64 %x, -1
  %r = and i64 %x, %a
  ret i64 %r
}

define i64 @bmi.clear(i64 %x, i64 %y) {
  %n = and i64 %y, 63
  %b = shl i64 1, %n
  %m = add i64 %b, -1
  %r = and i64 %x, %m
  ret i64 %r
}

define i64 @bmi.andn(i64 %x, i64 %y) {
  %n = xor i64 %y, -1
  %r = and i64 %x, %n
  ret i64 %r
}

define i64 @bit(i64 %x, i64 %y) {
  %n = and i64 %y, 63
  %b = shl i64 1, %n
  %a = or i64 %x, %b
  %r = xor i64 %a, 1099511627776
  ret i64 %r
}

define i64 @half.sum(i32 %x, i32 %y) {
  %h = add i32 %x, %y
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.mul(i32 %x, i32 %y) {
  %h = mul i32 %x, 1000
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.negate(i32 %x, i32 %y) {
  %h = sub i32 0, %x
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.not(i32 %x, i32 %y) {
  %h = xor i32 %x, -1
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.const(i32 %x, i32 %y) {
  %h = or i32 %x, 77
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.plain(i32 %x, i32 %y) {
  %h = sub i32 %x, %y
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.shift(i32 %x, i32 %y) {
  %h = lshr i32 %x, 9
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.divide(i32 %x, i32 %y) {
  %d = or i32 %y, 1
  %e = freeze i32 %d
  %h = udiv i32 %x, %e
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.extend(i32 %x, i32 %y) {
  %b = trunc i32 %x to i8
  %h = sext i8 %b to i32
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @half.mask(i32 %x, i32 %y) {
  %h = and i32 %x, 4080
  %r = zext i32 %h to i64
  ret i64 %r
}

define i64 @unary(i64 %x, i64 %y) {
  %a = sub i64 0, %x
  %b = xor i64 %y, -1
  %r = mul i64 %a, %b
  ret i64 %r
}

define i64 @shift(i64 %x, i64 %y) {
  %n = and i64 %y, 63
  %r = ashr i64 %x, %n
  ret i64 %r
}

define i64 @extend.odd(i64 %x, i64 %y) {
  %b = trunc i64 %x to i13
  %r = sext i13 %b to i64
  ret i64 %r
}

define i64 @mul.add(i64 %x, i64 %y) {
  %a = add i64 %x, 2
  %r = mul i64 %a, 5
  ret i64 %r
}

define i64 @mul(i64 %x, i64 %y) {
  %r = mul i64 %x, 9
  ret i64 %r
}

define i64 @or(i64 %x, i64 %y) {
  %a = shl i64 %x, 8
  %b = or i64 %a, 3
  %r = add i64 %b, %y
  ret i64 %r
}

define i64 @shl.add(i64 %x, i64 %y) {
  %a = add i64 %x, 3
  %b = shl i64 %a, 2
  %r = add i64 %b, %y
  ret i64 %r
}

define i64 @tidy.scale(i64 %x, i64 %y) {
  %a = shl i64 %x, 1
  %r = add i64 %a, 9
  ret i64 %r
}

define i8 @rip(i8 %x, i8 %y) {
  %r = load i8, ptr getelementptr (i8, ptr @bytes, i64 9)
  ret i8 %r
}

define i32 @tls.self(i32 %x, i32 %y) {
  %r = load i32, ptr @mine
  ret i32 %r
}

define i8 @sub(i64 %x, i64 %y) {
  %n = and i64 %x, 15
  %m = sub i64 0, %n
  %p = getelementptr i8, ptr getelementptr (i8, ptr @bytes, i64 20), i64 %m
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @mask.shl(i64 %x, i64 %y) {
  %a = shl i64 %x, 2
  %b = and i64 %a, 60
  %p = getelementptr i8, ptr @bytes, i64 %b
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @mask.lshr(i64 %x, i64 %y) {
  %a = lshr i64 %x, 58
  %b = and i64 %a, 60
  %p = getelementptr i8, ptr @bytes, i64 %b
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @mask.byte(i64 %x) {
  %a = lshr i64 %x, 7
  %b = and i64 %a, 510
  %p = getelementptr i8, ptr @zeros, i64 %b
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @slot(i64 %x, i64 %y) {
  %o = alloca i64
  store i64 %y, ptr %o
  %n = and i64 %x, 7
  %p = getelementptr i8, ptr %o, i64 %n
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tidy.rip(i64 %x, i64 %y) {
  %w = zext i64 %x to i128
  %h = lshr i128 %w, 64
  %z = trunc i128 %h to i64
  %n = or i64 %z, 3
  %p = getelementptr i8, ptr @bytes, i64 %n
  %r = load i8, ptr %p
  ret i8 %r
}

; The interpreter has neither segments nor addresses of 32 bits, so these accesses are compiled and not run.
define i8 @segment(i64 %x, i64 %y) {
  %c = icmp eq i64 %x, 81985529216486895
  br i1 %c, label %never, label %end
never:
  %p = getelementptr i8, ptr addrspace(256) null, i64 %y
  store i8 1, ptr addrspace(256) %p
  %low = and i64 %y, 4294967295
  %q = getelementptr i8, ptr null, i64 %low
  store i8 2, ptr %q
  br label %end
end:
  ret i8 0
}
