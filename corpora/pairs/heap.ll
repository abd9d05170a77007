; Allocators, and objects that escape.

@g = global ptr null

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare void @f()
declare void @take(ptr)
declare void @borrow(ptr captures(none))

; expect: proved
define i8 @src_removed(i8 %x) {
  %p = call ptr @malloc(i64 4)
  store i8 %x, ptr %p
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_removed(i8 %x) {
  ret i8 %x
}

; expect: proved
define i8 @src_zeroed() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_zeroed() {
  ret i8 0
}

; expect: refuted
define i8 @src_not_zeroed() {
  %p = call ptr @calloc(i64 1, i64 4)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_not_zeroed() {
  ret i8 1
}

; expect: refuted
define ptr @src_may_fail() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}
define ptr @tgt_may_fail() {
  %p = call ptr @malloc(i64 4)
  store i8 0, ptr %p
  ret ptr %p
}

; expect: refuted
define ptr @src_shrunk() {
  %p = call ptr @malloc(i64 4)
  %q = getelementptr i8, ptr %p, i64 3
  store i8 1, ptr %q
  ret ptr %p
}
define ptr @tgt_shrunk() {
  %p = call ptr @malloc(i64 2)
  %q = getelementptr i8, ptr %p, i64 3
  store i8 1, ptr %q
  ret ptr %p
}

; expect: refuted
define ptr @src_returned_contents() {
  %p = call ptr @malloc(i64 4)
  store i8 1, ptr %p
  ret ptr %p
}
define ptr @tgt_returned_contents() {
  %p = call ptr @malloc(i64 4)
  store i8 2, ptr %p
  ret ptr %p
}

; expect: proved
define void @src_store_before_free(ptr %p) {
  store i8 1, ptr %p
  call void @free(ptr %p)
  ret void
}
define void @tgt_store_before_free(ptr %p) {
  call void @free(ptr %p)
  ret void
}

; expect: refuted
define i8 @src_load_after_free(ptr %p) {
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_load_after_free(ptr %p) {
  call void @free(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: refuted
define void @src_freed_twice(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_freed_twice(ptr %p) {
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; expect: proved
define i8 @src_before_escape() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @f()
  %v = load i8, ptr %a
  call void @take(ptr %a)
  ret i8 %v
}
define i8 @tgt_before_escape() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @f()
  call void @take(ptr %a)
  ret i8 1
}

; expect: unknown address of %a
define i8 @src_escaped_by_store() {
  %a = alloca i8
  store ptr %a, ptr @g
  store i8 1, ptr %a
  call void @f()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_escaped_by_store() {
  %a = alloca i8
  store ptr %a, ptr @g
  store i8 1, ptr %a
  call void @f()
  ret i8 1
}

; expect: proved
define i8 @src_borrowed() {
  %a = alloca i8
  call void @borrow(ptr %a)
  store i8 1, ptr %a
  call void @f()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_borrowed() {
  %a = alloca i8
  call void @borrow(ptr %a)
  store i8 1, ptr %a
  call void @f()
  ret i8 1
}

; expect: refuted
define i8 @src_kept() {
  %a = alloca i8
  call void @take(ptr %a)
  store i8 1, ptr %a
  call void @f()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_kept() {
  %a = alloca i8
  call void @take(ptr %a)
  store i8 1, ptr %a
  call void @f()
  ret i8 1
}

; expect: unknown address of %a
define i8 @src_escaped_through_slot() {
  %a = alloca i8
  %s = alloca ptr
  store ptr %a, ptr %s
  store i8 1, ptr %a
  call void @borrow(ptr %s)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_escaped_through_slot() {
  %a = alloca i8
  %s = alloca ptr
  store ptr %a, ptr %s
  store i8 1, ptr %a
  call void @borrow(ptr %s)
  ret i8 1
}

; expect: proved
define void @src_freed_in_a_loop(i8 noundef %n) {
entry:
  %p = call ptr @malloc(i64 1)
  call void @take(ptr %p)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  store i8 %i, ptr %p
  call void @f()
  %j = add i8 %i, 1
  %c = icmp eq i8 %j, %n
  br i1 %c, label %done, label %loop
done:
  ret void
}
define void @tgt_freed_in_a_loop(i8 noundef %n) {
entry:
  %p = call ptr @malloc(i64 1)
  call void @take(ptr %p)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  store i8 %i, ptr %p
  call void @f()
  %j = sub i8 %i, -1
  %c = icmp eq i8 %j, %n
  br i1 %c, label %done, label %loop
done:
  ret void
}

; expect: refuted
define void @src_read_after_a_loop(i8 noundef %n) {
entry:
  %p = call ptr @malloc(i64 1)
  call void @take(ptr %p)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  store i8 %i, ptr %p
  call void @f()
  %j = add i8 %i, 1
  %c = icmp eq i8 %j, %n
  br i1 %c, label %done, label %loop
done:
  ret void
}
define void @tgt_read_after_a_loop(i8 noundef %n) {
entry:
  %p = call ptr @malloc(i64 1)
  call void @take(ptr %p)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  store i8 %i, ptr %p
  call void @f()
  %j = sub i8 %i, -1
  %c = icmp eq i8 %j, %n
  br i1 %c, label %done, label %loop
done:
  %v = load i8, ptr %p
  ret void
}

; expect: unknown better defined pointer
define ptr @src_failure_passed_on(ptr nofree %p, ptr noundef %q) {
  call void @f()
  %c = icmp eq ptr %q, null
  %r = select i1 %c, ptr null, ptr %q
  ret ptr %r
}
define ptr @tgt_failure_passed_on(ptr nofree %p, ptr noundef %q) {
  call void @f()
  ret ptr %q
}

; expect: unknown better defined pointer
define ptr @src_pointer_for_undef(ptr noundef %q) nofree {
  call void @f()
  ret ptr undef
}
define ptr @tgt_pointer_for_undef(ptr noundef %q) nofree {
  call void @f()
  ret ptr %q
}
