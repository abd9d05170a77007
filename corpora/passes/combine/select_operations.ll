; A function for each line of select_operations.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @sel.op-left(i1 %c, i8 %x, i8 %y, i8 %z) {
  %t1 = add nuw nsw i8 %x, %y
  %t2 = add nuw nsw i8 %x, %z
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}

define i8 @sel.op-right(i1 %c, i8 %y, i8 %x, i8 %z) {
  %t1 = sub nuw nsw i8 %y, %x
  %t2 = sub nuw nsw i8 %z, %x
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}

define i4 @sel.div-left(i1 %c, i4 %x, i4 %y, i4 %z) {
  %t1 = udiv i4 %x, %y
  %t2 = udiv i4 %x, %z
  %r = select i1 %c, i4 %t1, i4 %t2
  ret i4 %r
}

define i4 @sel.div-right(i1 %c, i4 %y, i4 %x, i4 %z) {
  %t1 = udiv i4 %y, %x
  %t2 = udiv i4 %z, %x
  %r = select i1 %c, i4 %t1, i4 %t2
  ret i4 %r
}

define i4 @sel.div-right.2(i1 %c, i4 %y, i4 %x, i4 %z) {
  %t1 = sdiv i4 %y, %x
  %t2 = sdiv i4 %z, %x
  %r = select i1 %c, i4 %t1, i4 %t2
  ret i4 %r
}

define i8 @sel.add-sub(i1 %c, i8 %x, i8 %y, i8 %z) {
  %t1 = add i8 %x, %y
  %t2 = sub i8 %x, %z
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}

define i8 @sel.add-sub.2(i1 %c, i8 %x, i8 %z, i8 %y) {
  %t1 = sub i8 %x, %z
  %t2 = add i8 %x, %y
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}

define i1 @sel.cmp-arms(i1 %c, i8 %x, i8 %z, i8 %y) {
  %t1 = icmp eq i8 %x, %z
  %t2 = icmp eq i8 %y, %z
  %r = select i1 %c, i1 %t1, i1 %t2
  ret i1 %r
}

define i1 @sel.into-op(i1 %c, i1 %d, i1 %e) {
  %t1 = add i1 %d, %e
  %r = select i1 %c, i1 %t1, i1 %d
  ret i1 %r
}

define i1 @sel.into-op.2(i1 %c, i1 %d, i1 %e) {
  %t1 = add i1 %d, %e
  %r = select i1 %c, i1 %d, i1 %t1
  ret i1 %r
}

define i8 @sel.into-op.3(i1 %c, i8 %x, i8 %y) {
  %t1 = add nuw nsw i8 %x, %y
  %r = select i1 %c, i8 %t1, i8 %x
  ret i8 %r
}

define i8 @sel.into-op.4(i1 %c, i8 %x, i8 %y) {
  %t1 = add nuw nsw i8 %x, %y
  %r = select i1 %c, i8 %x, i8 %t1
  ret i8 %r
}

define i4 @sel.into-op.5(i1 %c, i4 %x) {
  %t1 = xor i4 %x, 1
  %r = select i1 %c, i4 %t1, i4 %x
  ret i4 %r
}

define i4 @sel.into-op.6(i1 %c, i4 %x) {
  %t1 = xor i4 %x, 1
  %r = select i1 %c, i4 %x, i4 %t1
  ret i4 %r
}

define half @sel.op-left.2(i1 %c, half noundef %f, half noundef %g, half noundef %h) {
  %t1 = fadd nnan half %f, %g
  %t2 = fadd nnan half %f, %h
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define half @sel.op-right.2(i1 %c, half noundef %g, half noundef %f, half noundef %h) {
  %t1 = fsub nnan half %g, %f
  %t2 = fsub nnan half %h, %f
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define half @sel.fadd-fsub(i1 %c, half noundef %f, half noundef %g, half noundef %h) {
  %t1 = fadd nnan half %f, %g
  %t2 = fsub nnan half %f, %h
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define half @sel.fadd-fsub.2(i1 %c, half noundef %f, half noundef %h, half noundef %g) {
  %t1 = fsub nnan half %f, %h
  %t2 = fadd nnan half %f, %g
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define half @sel.fadd-fsub.3(i1 %c, half noundef %f) {
  %t1 = fadd half %f, 1.0
  %t2 = fsub half %f, 2.5
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define half @sel.fadd-fsub.4(i1 %c, half noundef %f) {
  %t1 = fsub half %f, 2.5
  %t2 = fadd half %f, 1.0
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define i8 @sel.cast(i1 %c, i5 %n, i5 %m) {
  %t1 = zext i5 %n to i8
  %t2 = zext i5 %m to i8
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}

define i8 @sel.cast.2(i1 %c, half noundef %f, half noundef %g) {
  %t1 = fptoui half %f to i8
  %t2 = fptoui half %g to i8
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}

define half @sel.cast.3(i1 %c, i8 %n, i8 %m) {
  %t1 = uitofp i8 %n to half
  %t2 = uitofp i8 %m to half
  %r = select i1 %c, half %t1, half %t2
  ret half %r
}

define float @sel.cast.4(i1 %c, half noundef %f, half noundef %g) {
  %t1 = fpext half %f to float
  %t2 = fpext half %g to float
  %r = select i1 %c, float %t1, float %t2
  ret float %r
}

define i8 @sel.cast.5(i1 %c, ptr %p, ptr %q) {
  %t1 = ptrtoint ptr %p to i8
  %t2 = ptrtoint ptr %q to i8
  %r = select i1 %c, i8 %t1, i8 %t2
  ret i8 %r
}
