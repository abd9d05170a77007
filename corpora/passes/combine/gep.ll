; A function for each line of gep.rules. An odd width, a vector or a second use keeps an earlier rule away.

define ptr @gep.zero(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 0
  ret ptr %r
}

define ptr @gep.reassoc-c(ptr %p) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 10
  %r = getelementptr inbounds i8, ptr %t1, i64 9
  ret ptr %r
}

define ptr @gep.back(ptr %p, i64 %x) {
  %t1 = getelementptr i8, ptr %p, i64 %x
  %t2 = sub i64 0, %x
  %r = getelementptr i8, ptr %t1, i64 %t2
  ret ptr %r
}

define ptr @gep.rebase(ptr %p, i64 %x, i64 %y) {
  %t1 = getelementptr i8, ptr %p, i64 %x
  %t2 = sub i64 %y, %x
  %r = getelementptr i8, ptr %t1, i64 %t2
  ret ptr %r
}

define ptr @gep.meet-const(ptr %p, i64 %x) {
  %t1 = getelementptr i8, ptr %p, i64 9
  %t2 = add i64 %x, 5
  %r = getelementptr i8, ptr %t1, i64 %t2
  ret ptr %r
}

define ptr @gep.meet-const.2(ptr %p, i64 %x) {
  %t1 = add i64 %x, 10
  %t2 = getelementptr i8, ptr %p, i64 %t1
  %r = getelementptr i8, ptr %t2, i64 10
  ret ptr %r
}

define ptr @gep.meet-const.3(ptr %p, i64 %x) {
  %t1 = getelementptr i8, ptr %p, i64 3
  %t2 = getelementptr i8, ptr %t1, i64 %x
  %r = getelementptr i8, ptr %t2, i64 5
  ret ptr %r
}

define i64 @gep.distance(ptr %p, i64 %x) {
  %t1 = getelementptr i8, ptr %p, i64 %x
  %t2 = ptrtoint ptr %t1 to i64
  %t3 = ptrtoint ptr %p to i64
  %r = sub i64 %t2, %t3
  ret i64 %r
}

define i64 @gep.distance.2(ptr %p, i64 %x) {
  %t1 = ptrtoint ptr %p to i64
  %t2 = getelementptr i8, ptr %p, i64 %x
  %t3 = ptrtoint ptr %t2 to i64
  %r = sub i64 %t1, %t3
  ret i64 %r
}

define i64 @gep.distance.3(ptr %p, i64 %x, i64 %y) {
  %t1 = getelementptr i8, ptr %p, i64 %x
  %t2 = ptrtoint ptr %t1 to i64
  %t3 = getelementptr i8, ptr %p, i64 %y
  %t4 = ptrtoint ptr %t3 to i64
  %r = sub i64 %t2, %t4
  ret i64 %r
}

define i1 @gep.cmp-self(ptr %p) {
  %r = icmp eq ptr %p, %p
  ret i1 %r
}

define i1 @gep.eq-base(ptr %p, i64 %x) {
  %t1 = getelementptr i8, ptr %p, i64 %x
  %r = icmp eq ptr %t1, %p
  ret i1 %r
}

define i1 @gep.eq-offsets(ptr %p, i64 %x, i64 %y) {
  %t1 = getelementptr i8, ptr %p, i64 %x
  %t2 = getelementptr i8, ptr %p, i64 %y
  %r = icmp eq ptr %t1, %t2
  ret i1 %r
}

define i1 @gep.order-offsets(ptr %p, i64 %x, i64 %y) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 %x
  %t2 = getelementptr inbounds i8, ptr %p, i64 %y
  %r = icmp ult ptr %t1, %t2
  ret i1 %r
}

define i1 @gep.order-base(ptr %p, i64 %x) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 %x
  %r = icmp ult ptr %t1, %p
  ret i1 %r
}

define i1 @gep.cmp-addresses(ptr %p, ptr %q) {
  %t1 = ptrtoint ptr %p to i64
  %t2 = ptrtoint ptr %q to i64
  %r = icmp eq i64 %t1, %t2
  ret i1 %r
}

define i1 @gep.null-address(ptr %p) {
  %t1 = ptrtoint ptr %p to i64
  %r = icmp eq i64 %t1, 0
  ret i1 %r
}

define ptr @gep.sel-offsets(i1 %c, ptr %p, i64 %x, i64 %y) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 %x
  %t2 = getelementptr inbounds i8, ptr %p, i64 %y
  %r = select i1 %c, ptr %t1, ptr %t2
  ret ptr %r
}

define ptr @gep.sel-bases(i1 %c, ptr %p, i64 %x, ptr %q) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 %x
  %t2 = getelementptr inbounds i8, ptr %q, i64 %x
  %r = select i1 %c, ptr %t1, ptr %t2
  ret ptr %r
}

define ptr @gep.sel-base(i1 %c, ptr %p, i64 %x) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 %x
  %r = select i1 %c, ptr %t1, ptr %p
  ret ptr %r
}

define ptr @gep.sel-base.2(i1 %c, ptr %p, i64 %x) {
  %t1 = getelementptr inbounds i8, ptr %p, i64 %x
  %r = select i1 %c, ptr %p, ptr %t1
  ret ptr %r
}
