; A function for each line of divide.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i4 @div.one(i4 %x) {
  %r = udiv i4 %x, 1
  ret i4 %r
}

define i4 @div.of-zero(i4 %x) {
  %r = udiv i4 0, %x
  ret i4 %r
}

define i4 @div.sel-const(i1 %c) {
  %t1 = select i1 %c, i4 6, i4 -7
  %r = udiv i4 %t1, -7
  ret i4 %r
}

define i4 @rem.one(i4 %x) {
  %r = urem i4 %x, 1
  ret i4 %r
}

define i4 @rem.from-div(i4 %x, i4 %y) {
  %t1 = udiv i4 %x, %y
  %t2 = mul i4 %t1, %y
  %r = sub i4 %x, %t2
  ret i4 %r
}

define i4 @udiv.large(i4 %x) {
  %r = udiv i4 %x, -4
  ret i4 %r
}

define i4 @sdiv.to-udiv(i4 %x, i4 %y) {
  %t1 = and i4 %x, 7
  %t2 = and i4 %y, 7
  %r = sdiv exact i4 %t1, %t2
  ret i4 %r
}

define i4 @srem.to-urem(i4 %x, i4 %y) {
  %t1 = and i4 %x, 7
  %t2 = and i4 %y, 7
  %r = srem i4 %t1, %t2
  ret i4 %r
}

define i4 @udiv.pow2(i4 %x) {
  %r = udiv exact i4 %x, 4
  ret i4 %r
}

define i4 @udiv.shl-one(i4 %x, i4 %y) {
  %t1 = shl i4 1, %y
  %r = udiv exact i4 %x, %t1
  ret i4 %r
}

define i4 @urem.pow2(i4 %x) {
  %r = urem i4 %x, -8
  ret i4 %r
}

define i4 @urem.shl-one(i4 %x, i4 %y) {
  %t1 = shl i4 1, %y
  %r = urem i4 %x, %t1
  ret i4 %r
}

define i4 @sdiv.minus-one(i4 %x) {
  %r = sdiv i4 %x, -1
  ret i4 %r
}

define i4 @sdiv.min(i4 %x) {
  %r = sdiv i4 %x, -8
  ret i4 %r
}

define i4 @sdiv.exact-pow2(i4 %x) {
  %r = sdiv exact i4 %x, 2
  ret i4 %r
}

define i4 @sdiv.exact-neg-pow2(i4 %x) {
  %r = sdiv exact i4 %x, -4
  ret i4 %r
}

define i4 @srem.minus-one(i4 %x) {
  %r = srem i4 %x, -1
  ret i4 %r
}

define i1 @srem.parity(i4 %x) {
  %t1 = srem i4 %x, 2
  %r = icmp eq i4 %t1, 0
  ret i1 %r
}

define i32 @udiv.udiv(i32 %x) {
  %t1 = udiv i32 %x, 10
  %r = udiv i32 %t1, 10
  ret i32 %r
}

define i4 @udiv.udiv.2(i4 %x) {
  %t1 = udiv i4 %x, 3
  %r = udiv i4 %t1, 5
  ret i4 %r
}

define i4 @sdiv.sdiv(i4 %x) {
  %t1 = sdiv i4 %x, 3
  %r = sdiv i4 %t1, 2
  ret i4 %r
}

define i4 @div.self(i4 %x) {
  %r = udiv i4 %x, %x
  ret i4 %r
}

define i4 @rem.self(i4 %x) {
  %r = urem i4 %x, %x
  ret i4 %r
}

define i8 @div.narrow(i4 %n, i4 %m) {
  %t1 = zext i4 %n to i8
  %t2 = zext i4 %m to i8
  %r = udiv i8 %t1, %t2
  ret i8 %r
}

define i4 @urem.large(i4 noundef %x) {
  %r = urem i4 %x, -6
  ret i4 %r
}

define i4 @srem.negative(i4 %x) {
  %r = srem i4 %x, -6
  ret i4 %r
}

define i4 @div.undo-mul(i4 %x, i4 %y) {
  %t1 = mul nuw i4 %x, %y
  %r = udiv i4 %t1, %y
  ret i4 %r
}

define i4 @div.undo-exact(i4 %x, i4 %y) {
  %t1 = udiv exact i4 %x, %y
  %r = mul i4 %t1, %y
  ret i4 %r
}

define i4 @rem.of-multiple(i4 %x, i4 %y) {
  %t1 = mul nuw i4 %x, %y
  %r = urem i4 %t1, %y
  ret i4 %r
}

define i4 @rem.repeat(i4 %x, i4 %y) {
  %t1 = urem i4 %x, %y
  %r = urem i4 %t1, %y
  ret i4 %r
}
