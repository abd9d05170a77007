; For the lowering rules of XCore that `lower.ll` does not reach.

@bytes = global [8 x i8] c"abcdefgh"

define void @constants(i32 %x, i32 %y, ptr %out) {
  %v0 = xor i32 %x, 255
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %v0, ptr %p0
  %v1 = xor i32 %x, 1000
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %v1, ptr %p1
  %v2 = xor i32 %x, 1048575
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %v2, ptr %p2
  %v3 = xor i32 %x, -1000
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %v3, ptr %p3
  %v4 = xor i32 %x, 16777216
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %v4, ptr %p4
  %v5 = xor i32 %x, 4194048
  %p5 = getelementptr i32, ptr %out, i32 5
  store i32 %v5, ptr %p5
  %v6 = xor i32 %x, 1310720
  %p6 = getelementptr i32, ptr %out, i32 6
  store i32 %v6, ptr %p6
  %v7 = xor i32 %x, 305419896
  %p7 = getelementptr i32, ptr %out, i32 7
  store i32 %v7, ptr %p7
  ret void
}

define void @sums(i32 %x, i32 %y, ptr %out) {
  %v0 = add i32 %x, -7
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %v0, ptr %p0
  %v1 = add i32 %x, 44
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %v1, ptr %p1
  %v2 = add i32 %x, -44
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %v2, ptr %p2
  %v3 = add i32 %x, -1001
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %v3, ptr %p3
  %t4 = shl i32 %y, 1
  %v4 = sub i32 %x, %t4
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %v4, ptr %p4
  %v5 = mul i32 %x, 5
  %p5 = getelementptr i32, ptr %out, i32 5
  store i32 %v5, ptr %p5
  %v6 = mul i32 %x, -3
  %p6 = getelementptr i32, ptr %out, i32 6
  store i32 %v6, ptr %p6
  ret void
}

define void @masks(i32 %x, i32 %y, ptr %out) {
  %t0.n = and i32 %x, 31
  %t0 = shl i32 1, %t0.n
  %v0 = add i32 %t0, -1
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %v0, ptr %p0
  %v1 = and i32 %x, 1023
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %v1, ptr %p1
  %v2 = and i32 %x, -8
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %v2, ptr %p2
  %t3 = shl i32 %y, 20
  %v3 = ashr i32 %t3, 20
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %v3, ptr %p3
  %v4 = lshr i32 %y, 24
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %v4, ptr %p4
  ret void
}

define i32 @signs(i32 %x, i32 %y) {
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %negative, label %other
negative:
  %mask = shl i32 -1, %y
  %r = xor i32 %mask, -1
  ret i32 %r
other:
  ret i32 %y
}

define i8 @symbols(i8 %x) {
  store i8 %x, ptr getelementptr (i8, ptr @bytes, i32 5)
  %callee = freeze ptr @indexed
  %r = call i8 %callee(ptr @bytes, i32 1)
  ret i8 %r
}

define i8 @indexed(ptr %p, i32 %n) {
  %i = and i32 %n, 3
  %half = getelementptr i16, ptr %p, i32 %i
  store i16 -2, ptr %half
  %byte = getelementptr i8, ptr %p, i32 %i
  %r = load i8, ptr %byte
  ret i8 %r
}

define i64 @long(i64 %x, i64 %y, i32 %a, i32 %b) {
  %sum = add i64 %x, %y
  %product = mul i64 %sum, %x
  %wide.a = sext i32 %a to i64
  %wide.b = sext i32 %b to i64
  %signed = mul i64 %wide.a, %wide.b
  %difference = sub i64 %product, %signed
  %is_less = icmp ult i64 %x, %y
  %r = select i1 %is_less, i64 %difference, i64 %sum
  ret i64 %r
}
