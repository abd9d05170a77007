; For the lowering rules that only Thumb has.

define void @constants(i32 %x, i32 %y, i32 %z, ptr %out) {
  %t0.0 = udiv i32 %x, -2
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %t0.0, ptr %p0
  %t1.0 = udiv i32 %x, 16711935
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %t1.0, ptr %p1
  %t2.0 = udiv i32 %x, 4660
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %t2.0, ptr %p2
  ret void
}

define void @immediates(i32 %x, i32 %y, i32 %z, ptr %out) {
  %t0.0 = and i32 %x, -257
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %t0.0, ptr %p0
  %t1.0 = or i32 %x, -257
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %t1.0, ptr %p1
  %t2.0 = xor i32 %x, 1431655765
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %t2.0, ptr %p2
  %t3.0 = add i32 %x, 4095
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %t3.0, ptr %p3
  %t4.0 = add i32 %y, -4095
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %t4.0, ptr %p4
  %t5.0 = add i32 %z, -1024
  %p5 = getelementptr i32, ptr %out, i32 5
  store i32 %t5.0, ptr %p5
  %t6.0 = and i32 %x, 8191
  %p6 = getelementptr i32, ptr %out, i32 6
  store i32 %t6.0, ptr %p6
  %t7.0 = and i32 %x, -1048561
  %p7 = getelementptr i32, ptr %out, i32 7
  store i32 %t7.0, ptr %p7
  ret void
}

define void @tests(i32 %x, i32 %y, i32 %z, ptr %out) {
  %t0.0 = and i32 %x, 48
  %t0.1 = icmp eq i32 %t0.0, 0
  %t0.2 = zext i1 %t0.1 to i32
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %t0.2, ptr %p0
  %t1.0 = and i32 %x, %y
  %t1.1 = icmp ne i32 %t1.0, 0
  %t1.2 = select i1 %t1.1, i32 7, i32 %z
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %t1.2, ptr %p1
  %t2.0 = icmp sgt i32 %x, -7
  %t2.1 = select i1 %t2.0, i32 %y, i32 9
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %t2.1, ptr %p2
  %t3.0 = icmp slt i32 %x, 0
  %t3.1 = zext i1 %t3.0 to i32
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %t3.1, ptr %p3
  ret void
}

define void @fields(i32 %x, i32 %y, i32 %z, ptr %out) {
  %t0.0 = lshr i32 %x, 5
  %t0.1 = and i32 %t0.0, 1023
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %t0.1, ptr %p0
  %t1.0 = lshr i32 %x, 7
  %t1.1 = trunc i32 %t1.0 to i5
  %t1.2 = sext i5 %t1.1 to i32
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %t1.2, ptr %p1
  %t2.0 = shl i32 %y, 3
  %t2.1 = or i32 %t2.0, %z
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %t2.1, ptr %p2
  %t3.0 = xor i32 %y, -1
  %t3.1 = and i32 %t3.0, %x
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %t3.1, ptr %p3
  ret void
}

define void @products(i32 %x, i32 %y, i32 %z, ptr %out) {
  %t0.0 = mul i32 %x, %y
  %t0.1 = add i32 %t0.0, %z
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %t0.1, ptr %p0
  %t1.0 = mul i32 %x, %z
  %t1.1 = sub i32 %y, %t1.0
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %t1.1, ptr %p1
  %t2.0 = mul i32 %x, 9
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %t2.0, ptr %p2
  %t3.0 = mul i32 %y, 15
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %t3.0, ptr %p3
  ret void
}

define i32 @addresses(ptr %p, i32 %n) {
  %i = and i32 %n, 3
  %scaled = getelementptr i32, ptr %p, i32 %i
  %a = load i32, ptr %scaled
  %indexed = getelementptr i8, ptr %p, i32 %i
  %b = load i8, ptr %indexed
  %c = zext i8 %b to i32
  store i32 %c, ptr %scaled
  store i8 1, ptr %indexed
  %r = add i32 %a, %c
  ret i32 %r
}

define i16 @before(ptr %p, i1 %c) {
entry:
  %near = getelementptr i8, ptr %p, i32 8
  %far = getelementptr i8, ptr %p, i32 16
  %q = select i1 %c, ptr %near, ptr %far
  %at = getelementptr i8, ptr %q, i32 -6
  %old = load i16, ptr %at
  store i16 5, ptr %at
  ret i16 %old
}
