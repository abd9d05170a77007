; A function for each lowering rule, at the width of both RV32 and RV64.

@table = global [4 x i64] [i64 1, i64 -2, i64 3, i64 -4]

define i32 @constants.32(i32 %x, i32 %y, ptr %out) {
  %v0 = sub i32 5, %x
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %v0, ptr %p0
  %v1 = sub i32 4096, %x
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %v1, ptr %p1
  %v2 = sub i32 2048, %x
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %v2, ptr %p2
  %v3 = sub i32 305419896, %x
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %v3, ptr %p3
  %v4 = sub i32 2147483647, %x
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %v4, ptr %p4
  %r = load i32, ptr %out
  ret i32 %r
}

define i64 @constants.64(i64 %x, i64 %y, ptr %out) {
  %v0 = sub i64 5, %x
  %p0 = getelementptr i64, ptr %out, i32 0
  store i64 %v0, ptr %p0
  %v1 = sub i64 4096, %x
  %p1 = getelementptr i64, ptr %out, i32 1
  store i64 %v1, ptr %p1
  %v2 = sub i64 2048, %x
  %p2 = getelementptr i64, ptr %out, i32 2
  store i64 %v2, ptr %p2
  %v3 = sub i64 305419896, %x
  %p3 = getelementptr i64, ptr %out, i32 3
  store i64 %v3, ptr %p3
  %v4 = sub i64 2147483647, %x
  %p4 = getelementptr i64, ptr %out, i32 4
  store i64 %v4, ptr %p4
  %r = load i64, ptr %out
  ret i64 %r
}

define i64 @wide_constants.64(i64 %x, i64 %y, ptr %out) {
  %v0 = sub i64 281474976710655, %x
  %p0 = getelementptr i64, ptr %out, i32 0
  store i64 %v0, ptr %p0
  %v1 = sub i64 5123724185436160, %x
  %p1 = getelementptr i64, ptr %out, i32 1
  store i64 %v1, ptr %p1
  %v2 = sub i64 1311768465173141112, %x
  %p2 = getelementptr i64, ptr %out, i32 2
  store i64 %v2, ptr %p2
  %v3 = sub i64 1311768467463790321, %x
  %p3 = getelementptr i64, ptr %out, i32 3
  store i64 %v3, ptr %p3
  %r = load i64, ptr %out
  ret i64 %r
}

define i32 @immediates.32(i32 %x, i32 %y, ptr %out) {
  %v0 = add i32 %x, 4000
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %v0, ptr %p0
  %v1 = add i32 %x, -4001
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %v1, ptr %p1
  %v2 = or i32 %x, 65536
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %v2, ptr %p2
  %v3 = and i32 %x, -65537
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %v3, ptr %p3
  %v4 = and i32 %x, 65535
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %v4, ptr %p4
  %v5 = and i32 %x, 1048575
  %p5 = getelementptr i32, ptr %out, i32 5
  store i32 %v5, ptr %p5
  %v6 = mul i32 %x, 5
  %p6 = getelementptr i32, ptr %out, i32 6
  store i32 %v6, ptr %p6
  %v7 = mul i32 %x, 17
  %p7 = getelementptr i32, ptr %out, i32 7
  store i32 %v7, ptr %p7
  %v8 = mul i32 %x, 31
  %p8 = getelementptr i32, ptr %out, i32 8
  store i32 %v8, ptr %p8
  %v9 = ashr i32 %x, 3
  %p9 = getelementptr i32, ptr %out, i32 9
  store i32 %v9, ptr %p9
  %v10 = mul i32 %x, %y
  %p10 = getelementptr i32, ptr %out, i32 10
  store i32 %v10, ptr %p10
  %r = load i32, ptr %out
  ret i32 %r
}

define i64 @immediates.64(i64 %x, i64 %y, ptr %out) {
  %v0 = add i64 %x, 4000
  %p0 = getelementptr i64, ptr %out, i32 0
  store i64 %v0, ptr %p0
  %v1 = add i64 %x, -4001
  %p1 = getelementptr i64, ptr %out, i32 1
  store i64 %v1, ptr %p1
  %v2 = or i64 %x, 65536
  %p2 = getelementptr i64, ptr %out, i32 2
  store i64 %v2, ptr %p2
  %v3 = and i64 %x, -65537
  %p3 = getelementptr i64, ptr %out, i32 3
  store i64 %v3, ptr %p3
  %v4 = and i64 %x, 65535
  %p4 = getelementptr i64, ptr %out, i32 4
  store i64 %v4, ptr %p4
  %v5 = and i64 %x, 1048575
  %p5 = getelementptr i64, ptr %out, i32 5
  store i64 %v5, ptr %p5
  %v6 = mul i64 %x, 5
  %p6 = getelementptr i64, ptr %out, i32 6
  store i64 %v6, ptr %p6
  %v7 = mul i64 %x, 17
  %p7 = getelementptr i64, ptr %out, i32 7
  store i64 %v7, ptr %p7
  %v8 = mul i64 %x, 31
  %p8 = getelementptr i64, ptr %out, i32 8
  store i64 %v8, ptr %p8
  %v9 = ashr i64 %x, 3
  %p9 = getelementptr i64, ptr %out, i32 9
  store i64 %v9, ptr %p9
  %v10 = mul i64 %x, %y
  %p10 = getelementptr i64, ptr %out, i32 10
  store i64 %v10, ptr %p10
  %r = load i64, ptr %out
  ret i64 %r
}

define i64 @high_mask.64(i64 %x, i64 %y) {
  %r = and i64 %x, -1099511627776
  ret i64 %r
}

define i32 @divide.32(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %m = urem i32 %x, %y
  %r = xor i32 %q, %m
  ret i32 %r
}

define i64 @divide.64(i64 %x, i64 %y) {
  %q = sdiv i64 %x, %y
  %m = urem i64 %x, %y
  %r = xor i64 %q, %m
  ret i64 %r
}

define i32 @global.32(i32 %x, i32 %y) {
  %r = load i32, ptr @table
  ret i32 %r
}

define i64 @global.64(i64 %x, i64 %y) {
  %r = load i64, ptr @table
  ret i64 %r
}

define i32 @compare.32(i32 %x, i32 %y) {
  %a = icmp eq i32 %x, 7
  %b = icmp sge i32 %x, %y
  %c = icmp ult i32 %y, 9
  %d = or i1 %a, %b
  %e = and i1 %d, %c
  %r = zext i1 %e to i32
  ret i32 %r
}

define i64 @compare.64(i64 %x, i64 %y) {
  %a = icmp eq i64 %x, 7
  %b = icmp sge i64 %x, %y
  %c = icmp ult i64 %y, 9
  %d = or i1 %a, %b
  %e = and i1 %d, %c
  %r = zext i1 %e to i64
  ret i64 %r
}

define i32 @select.32(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, 1
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}

define i64 @select.64(i64 %x, i64 %y) {
  %c = icmp slt i64 %x, 1
  %r = select i1 %c, i64 %y, i64 %x
  ret i64 %r
}

define i32 @select_zero.32(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 %y, i32 0
  ret i32 %r
}

define i64 @select_zero.64(i64 %x, i64 %y) {
  %c = icmp ult i64 %x, %y
  %r = select i1 %c, i64 %y, i64 0
  ret i64 %r
}

define i32 @select_step.32(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 8, i32 7
  ret i32 %r
}

define i64 @select_step.64(i64 %x, i64 %y) {
  %c = icmp ult i64 %x, %y
  %r = select i1 %c, i64 8, i64 7
  ret i64 %r
}

define i32 @scaled.32(i32 %x, i32 %y) {
  %s = shl i32 %x, 2
  %r = add i32 %s, %y
  ret i32 %r
}

define i64 @scaled.64(i64 %x, i64 %y) {
  %s = shl i64 %x, 2
  %r = add i64 %s, %y
  ret i64 %r
}

define i32 @negated.32(i32 %x, i32 %y) {
  %n = xor i32 %y, -1
  %r = and i32 %x, %n
  ret i32 %r
}

define i64 @negated.64(i64 %x, i64 %y) {
  %n = xor i64 %y, -1
  %r = and i64 %x, %n
  ret i64 %r
}

define i32 @rotate.32(i32 %x, i32 %y) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %y)
  ret i32 %r
}

define i64 @rotate.64(i64 %x, i64 %y) {
  %r = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 %y)
  ret i64 %r
}

define i32 @minimum.32(i32 %x, i32 %y) {
  %r = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %r
}

define i64 @minimum.64(i64 %x, i64 %y) {
  %r = call i64 @llvm.smin.i64(i64 %x, i64 %y)
  ret i64 %r
}

define i32 @counts.32(i32 %x, i32 %y, ptr %out) {
  %v0 = call i32 @llvm.ctpop.i32(i32 %x)
  %p0 = getelementptr i32, ptr %out, i32 0
  store i32 %v0, ptr %p0
  %v1 = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %p1 = getelementptr i32, ptr %out, i32 1
  store i32 %v1, ptr %p1
  %v2 = call i32 @llvm.cttz.i32(i32 %y, i1 false)
  %p2 = getelementptr i32, ptr %out, i32 2
  store i32 %v2, ptr %p2
  %v3 = call i32 @llvm.bswap.i32(i32 %x)
  %p3 = getelementptr i32, ptr %out, i32 3
  store i32 %v3, ptr %p3
  %v4 = call i32 @llvm.bitreverse.i32(i32 %y)
  %p4 = getelementptr i32, ptr %out, i32 4
  store i32 %v4, ptr %p4
  %r = load i32, ptr %out
  ret i32 %r
}

define i64 @counts.64(i64 %x, i64 %y, ptr %out) {
  %v0 = call i64 @llvm.ctpop.i64(i64 %x)
  %p0 = getelementptr i64, ptr %out, i32 0
  store i64 %v0, ptr %p0
  %v1 = call i64 @llvm.ctlz.i64(i64 %x, i1 false)
  %p1 = getelementptr i64, ptr %out, i32 1
  store i64 %v1, ptr %p1
  %v2 = call i64 @llvm.cttz.i64(i64 %y, i1 false)
  %p2 = getelementptr i64, ptr %out, i32 2
  store i64 %v2, ptr %p2
  %v3 = call i64 @llvm.bswap.i64(i64 %x)
  %p3 = getelementptr i64, ptr %out, i32 3
  store i64 %v3, ptr %p3
  %v4 = call i64 @llvm.bitreverse.i64(i64 %y)
  %p4 = getelementptr i64, ptr %out, i32 4
  store i64 %v4, ptr %p4
  %r = load i64, ptr %out
  ret i64 %r
}

define i32 @pack.32(i32 %x, i32 %y) {
  %a = and i32 %x, 255
  %b = and i32 %y, 255
  %s = shl i32 %b, 8
  %r = or i32 %a, %s
  ret i32 %r
}

define i64 @pack.64(i64 %x, i64 %y) {
  %a = and i64 %x, 255
  %b = and i64 %y, 255
  %s = shl i64 %b, 8
  %r = or i64 %a, %s
  ret i64 %r
}

define i32 @bit.32(i32 %x, i32 %y) {
  %b = shl i32 1, %y
  %r = or i32 %x, %b
  ret i32 %r
}

define i64 @bit.64(i64 %x, i64 %y) {
  %b = shl i64 1, %y
  %r = or i64 %x, %b
  ret i64 %r
}

define i32 @extract.32(i32 %x, i32 %y) {
  %s = lshr i32 %x, 13
  %r = and i32 %s, 1
  ret i32 %r
}

define i64 @extract.64(i64 %x, i64 %y) {
  %s = lshr i64 %x, 13
  %r = and i64 %s, 1
  ret i64 %r
}

define i32 @field.32(i32 %x, i32 %y) {
  %s = lshr i32 %x, 3
  %r = and i32 %s, 65535
  ret i32 %r
}

define i64 @field.64(i64 %x, i64 %y) {
  %s = lshr i64 %x, 3
  %r = and i64 %s, 65535
  ret i64 %r
}

define i32 @field_down.32(i32 %x, i32 %y) {
  %m = and i32 %x, 1048575
  %r = lshr i32 %m, 3
  ret i32 %r
}

define i64 @field_down.64(i64 %x, i64 %y) {
  %m = and i64 %x, 1048575
  %r = lshr i64 %m, 3
  ret i64 %r
}

define i32 @field_up.32(i32 %x, i32 %y) {
  %m = and i32 %x, 1048575
  %r = shl i32 %m, 3
  ret i32 %r
}

define i64 @field_up.64(i64 %x, i64 %y) {
  %m = and i64 %x, 1048575
  %r = shl i64 %m, 3
  ret i64 %r
}

define i32 @field_signed.32(i32 %x, i32 %y) {
  %n = trunc i32 %x to i16
  %s = ashr i16 %n, 3
  %r = sext i16 %s to i32
  ret i32 %r
}

define i64 @field_signed.64(i64 %x, i64 %y) {
  %n = trunc i64 %x to i16
  %s = ashr i16 %n, 3
  %r = sext i16 %s to i64
  ret i64 %r
}

define i32 @extend.32(i32 %x, i32 %y) {
  %n = trunc i32 %x to i8
  %r = sext i8 %n to i32
  ret i32 %r
}

define i64 @extend.64(i64 %x, i64 %y) {
  %n = trunc i64 %x to i8
  %r = sext i8 %n to i64
  ret i64 %r
}

define i32 @shift.32(i32 %x, i32 %y) {
  %m = and i32 %y, 63
  %a = lshr i32 %x, %m
  %r = shl i32 %a, %y
  ret i32 %r
}

define i64 @shift.64(i64 %x, i64 %y) {
  %m = and i64 %y, 63
  %a = lshr i64 %x, %m
  %r = shl i64 %a, %y
  ret i64 %r
}

define i32 @freeze.32(i32 %x, i32 %y) {
  %r = freeze i32 %x
  ret i32 %r
}

define i64 @freeze.64(i64 %x, i64 %y) {
  %r = freeze i64 %x
  ret i64 %r
}

define i64 @unsigned_word.64(i64 %x, i64 %y) {
  %m = and i64 %x, 4294967295
  %a = add i64 %m, %y
  %n = and i64 %a, 4294967295
  %s = shl i64 %n, 5
  %d = sub i64 %s, %y
  %r = and i64 %d, 4294967295
  ret i64 %r
}

define i32 @known_branch(i32 %x) {
  br i1 true, label %yes, label %no
yes:
  ret i32 %x
no:
  ret i32 0
}

define i32 @increment.32(i32 %x) {
  %r = add i32 %x, 5
  ret i32 %r
}

define i64 @increment.64(i64 %x) {
  %r = add i64 %x, 5
  ret i64 %r
}
