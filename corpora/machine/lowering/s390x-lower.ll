; What the rules of SystemZ match, where the shared corpus lacks it.

@bytes = global [8 x i8] c"abcdefgh", align 1
@words = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4

define i64 @constants(i64 %x, i64 %y, ptr %p) {
  store i64 65535, ptr %p
  %p1 = getelementptr i64, ptr %p, i64 1
  store i64 4294967294, ptr %p1
  %p2 = getelementptr i64, ptr %p, i64 2
  store i64 81985529216486895, ptr %p2
  %p3 = getelementptr i64, ptr %p, i64 3
  store i8 -3, ptr %p3
  ret i64 -70000
}

define i64 @odd_address(i64 %x, i64 %y, ptr %p) {
  %at = getelementptr i8, ptr @bytes, i64 3
  %byte = load i8, ptr %at
  %word = load i32, ptr @words
  %a = zext i8 %byte to i64
  %b = sext i32 %word to i64
  %r = add i64 %a, %b
  ret i64 %r
}

define i64 @indexed(i64 %x, i64 %y, ptr %p) {
  %i = and i64 %x, 7
  %j = and i64 %y, 7
  %from = getelementptr i8, ptr %p, i64 %i
  %to = getelementptr i8, ptr %p, i64 %j
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  ret i64 0
}

define i64 @branch_bits(i64 %x, i64 %y, ptr %p) {
  %m = and i64 %x, 80
  %c = icmp eq i64 %m, 0
  br i1 %c, label %store, label %end
store:
  store i64 1, ptr %p
  br label %end
end:
  ret i64 0
}

define i64 @branch_word(i32 %x, i32 %y, ptr %p) {
  %c = icmp slt i32 %x, 7
  br i1 %c, label %store, label %end
store:
  store i64 1, ptr %p
  br label %end
end:
  ret i64 0
}

define i64 @test_word(i32 %x, i32 %y, ptr %p) {
  %c = icmp slt i32 %x, 7
  %r = zext i1 %c to i64
  ret i64 %r
}

define i64 @branch_words(i32 %x, i32 %y, ptr %p) {
  %c = icmp ult i32 %x, %y
  br i1 %c, label %store, label %end
store:
  store i64 1, ptr %p
  br label %end
end:
  ret i64 0
}

define i64 @test_words(i32 %x, i32 %y, ptr %p) {
  %c = icmp ult i32 %x, %y
  %r = zext i1 %c to i64
  ret i64 %r
}

define i64 @branch_small(i64 %x, i64 %y, ptr %p) {
  %c = icmp sgt i64 %x, 7
  br i1 %c, label %store, label %end
store:
  store i64 1, ptr %p
  br label %end
end:
  ret i64 0
}

define i64 @test_small(i64 %x, i64 %y, ptr %p) {
  %c = icmp sgt i64 %x, 7
  %r = zext i1 %c to i64
  ret i64 %r
}

define i64 @branch_pair(i64 %x, i64 %y, ptr %p) {
  %c = icmp ule i64 %x, %y
  br i1 %c, label %store, label %end
store:
  store i64 1, ptr %p
  br label %end
end:
  ret i64 0
}

define i64 @branch_large(i64 %x, i64 %y, ptr %p) {
  %c = icmp ugt i64 %x, 100000
  br i1 %c, label %store, label %end
store:
  store i64 1, ptr %p
  br label %end
end:
  ret i64 0
}

define i64 @sign(i64 %x, i64 %y, ptr %p) {
  %c = icmp slt i64 %x, 0
  %r = zext i1 %c to i64
  ret i64 %r
}

define i64 @arithmetic(i64 %x, i64 %y, ptr %p) {
  %r0 = add i64 %x, 100000000
  %p0 = getelementptr i64, ptr %p, i64 0
  store i64 %r0, ptr %p0
  %r1 = mul i64 %x, 1001
  %p1 = getelementptr i64, ptr %p, i64 1
  store i64 %r1, ptr %p1
  %r2 = mul i64 %x, 100001
  %p2 = getelementptr i64, ptr %p, i64 2
  store i64 %r2, ptr %p2
  %r3 = sub i64 0, %y
  %p3 = getelementptr i64, ptr %p, i64 3
  store i64 %r3, ptr %p3
  %r4 = call i64 @llvm.abs.i64(i64 %x, i1 false)
  %p4 = getelementptr i64, ptr %p, i64 4
  store i64 %r4, ptr %p4
  %r5 = and i64 %x, 4080
  %p5 = getelementptr i64, ptr %p, i64 5
  store i64 %r5, ptr %p5
  %r6 = xor i64 %x, 305419896
  %p6 = getelementptr i64, ptr %p, i64 6
  store i64 %r6, ptr %p6
  %r7 = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 9)
  %p7 = getelementptr i64, ptr %p, i64 7
  store i64 %r7, ptr %p7
  ret i64 0
}

define i64 @add_word(i64 %x, i32 %y) {
  %wide = sext i32 %y to i64
  %r = add i64 %x, %wide
  ret i64 %r
}

define i64 @joined(i64 %x, i64 %y, ptr %p) {
  %high = shl i64 %y, 12
  %r = or i64 %x, %high
  ret i64 %r
}

define i64 @signed_product(i64 %x, i64 %y, ptr %p) {
  %a = sext i64 %x to i128
  %b = sext i64 %y to i128
  %whole = mul i128 %a, %b
  %high = lshr i128 %whole, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}
