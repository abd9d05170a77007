declare void @use(ptr)
declare void @may_leave() memory(none)

define void @overwritten(ptr %p, ptr %q) {
  %next = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %next
  store i8 2, ptr %q
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 2, i1 false)
  ret void
}

define void @overwritten_on_each_path(i1 %c, ptr %p) {
entry:
  store i8 1, ptr %p
  br i1 %c, label %then, label %else
then:
  store i8 2, ptr %p
  ret void
else:
  store i16 3, ptr %p, align 1
  ret void
}

define void @never_read(ptr %p, i64 %i) {
  %object = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %object, ptr %p, i64 4, i1 false)
  %element = getelementptr i8, ptr %object, i64 %i
  store i8 1, ptr %element
  ret void
}

define void @before_returning() {
  %slot = alloca i8
  call void @use(ptr %slot)
  store i8 1, ptr %slot
  ret void
}

define void @before_the_end_of_a_lifetime(ptr %p) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @use(ptr %slot)
  store i8 1, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @use(ptr %p)
  ret void
}

define void @keep_what_may_be_seen(ptr %p, ptr %q) {
  store i16 1, ptr %p
  %aliased = load i16, ptr %q
  store i16 2, ptr %p
  call void @may_leave()
  store i16 3, ptr %p
  fence release
  store volatile i16 4, ptr %p
  store i16 5, ptr %p
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  store i8 6, ptr %p
  ret void
}

define void @keep_overwritten_on_one_path(i1 %c, ptr %p) {
entry:
  store i8 1, ptr %p
  br i1 %c, label %then, label %exit
then:
  store i8 2, ptr %p
  br label %exit
exit:
  ret void
}

; The store in the header is to another address than the one before it.
define void @keep_where_the_base_moves(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %latch ]
  store i8 0, ptr %p
  %done = icmp eq ptr %p, %end
  br i1 %done, label %exit, label %latch
latch:
  store i8 1, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  br label %loop
exit:
  ret void
}
