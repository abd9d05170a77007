@first = global i8 0
@second = global i8 0

declare void @use(ptr)

define i8 @past_other_objects(i8 %x, ptr %p) {
  %slot = alloca i8
  store i8 %x, ptr @first
  store i8 1, ptr @second
  store i8 2, ptr %slot
  %r = load i8, ptr @first
  ret i8 %r
}

define i8 @past_other_offsets_and_branches(i1 %c, i8 %x, ptr %p) {
entry:
  store i8 %x, ptr %p
  br i1 %c, label %then, label %join
then:
  %next = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %next
  br label %join
join:
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @private_past_a_call(i8 %x, ptr %p) {
  %slot = alloca i8
  store i8 %x, ptr %slot
  call void @use(ptr %p)
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @metadata_is_intersected(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  %b = load i8, ptr %p
  ret i8 %b
}

define i16 @filled(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 8, i1 false)
  %inside = getelementptr i8, ptr %p, i64 6
  %r = load i16, ptr %inside, align 1
  ret i16 %r
}

define i16 @keep_after_what_may_write(ptr %p, ptr %q) {
  %slot = alloca i16
  store i16 1, ptr %p
  store i16 2, ptr %q
  %aliased = load i16, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  store i8 3, ptr %next
  %overlapped = load i16, ptr %p
  fence acquire
  %fenced = load i16, ptr %p
  %volatile = load volatile i16, ptr %p
  store i16 4, ptr %slot
  call void @use(ptr %slot)
  %escaped = load i16, ptr %slot
  call void @llvm.lifetime.start.p0(ptr %slot)
  %renewed = load i16, ptr %slot
  ret i16 %renewed
}

define i8 @keep_written_later_in_a_loop(ptr %p) {
entry:
  store i8 0, ptr %p
  br label %loop
loop:
  %i = load i8, ptr %p
  %next = add i8 %i, 1
  store i8 %next, ptr %p
  %again = icmp ult i8 %next, 9
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
