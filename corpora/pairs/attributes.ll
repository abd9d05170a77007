; What a callee's attributes allow.

declare void @reads() memory(read)
declare void @hidden() memory(inaccessiblemem: readwrite) nofree
declare void @writes(ptr) memory(argmem: write)
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
declare void @copy(ptr byval(i8))
declare ptr @same(ptr returned)
declare void @stop() noreturn
declare void @llvm.experimental.guard(i1, ...)

; expect: proved
define i8 @src_across_reader(ptr %p) {
  %a = load i8, ptr %p
  call void @reads()
  %b = load i8, ptr %p
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_across_reader(ptr %p) {
  %a = load i8, ptr %p
  call void @reads()
  ret i8 0
}

; expect: proved
define i8 @src_across_hidden(ptr %p) {
  %a = load i8, ptr %p
  call void @hidden()
  %b = load i8, ptr %p
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_across_hidden(ptr %p) {
  %a = load i8, ptr %p
  call void @hidden()
  ret i8 0
}

; expect: refuted
define i8 @src_across_writer(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  call void @writes(ptr %q)
  %b = load i8, ptr %p
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_across_writer(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  call void @writes(ptr %q)
  ret i8 0
}

; expect: refuted
define void @src_reader_may_hang() {
  call void @reads()
  ret void
}
define void @tgt_reader_may_hang() {
  ret void
}

; expect: unknown only reads
define void @src_store_for_reader(ptr %p) {
  store i8 1, ptr %p
  call void @reads()
  store i8 2, ptr %p
  ret void
}
define void @tgt_store_for_reader(ptr %p) {
  call void @reads()
  store i8 2, ptr %p
  ret void
}

; expect: proved
define i8 @src_reader_merged(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  %s = alloca i8
  %b = call i8 @peek(ptr %p)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_reader_merged(ptr noundef %p) {
  %s = alloca i8
  ret i8 0
}

; expect: unknown only reads
define i8 @src_reader_after_store(ptr noundef %p, ptr %q) {
  %a = call i8 @peek(ptr %p)
  store i8 1, ptr %q
  %b = call i8 @peek(ptr %p)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_reader_after_store(ptr noundef %p, ptr %q) {
  store i8 1, ptr %q
  ret i8 0
}

; expect: proved
define i8 @src_by_value() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy(ptr byval(i8) %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_by_value() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy(ptr byval(i8) %a)
  ret i8 1
}

; expect: refuted
define void @src_other_value() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy(ptr byval(i8) %a)
  ret void
}
define void @tgt_other_value() {
  %a = alloca i8
  store i8 2, ptr %a
  call void @copy(ptr byval(i8) %a)
  ret void
}

; expect: proved
define void @src_own_copy(ptr byval(i8) %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_own_copy(ptr byval(i8) %p) {
  ret void
}

; expect: proved
define ptr @src_returned(ptr noundef %p) {
  %r = call ptr @same(ptr %p)
  ret ptr %r
}
define ptr @tgt_returned(ptr noundef %p) {
  %r = call ptr @same(ptr %p)
  ret ptr %p
}

; expect: unknown indirect call
define ptr @src_promoted(ptr noundef %f, ptr noundef %p) {
  %r = call ptr %f(ptr %p)
  ret ptr %r
}
define ptr @tgt_promoted(ptr noundef %f, ptr noundef %p) {
  %c = icmp eq ptr %f, @same
  br i1 %c, label %direct, label %other
direct:
  %d = call ptr @same(ptr %p)
  ret ptr %d
other:
  %r = call ptr %f(ptr %p)
  ret ptr %r
}

; expect: proved
define i8 @src_no_return() {
  call void @stop()
  ret i8 1
}
define i8 @tgt_no_return() {
  call void @stop()
  unreachable
}

; expect: proved
define i1 @src_guarded(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 %c
}
define i1 @tgt_guarded(i1 noundef %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret i1 true
}

; expect: proved
define i1 @src_null_tested(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_null_tested(ptr captures(address_is_null) %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; expect: unsupported captures
define i1 @src_offset_tested(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -8
  %c = icmp eq ptr %q, null
  ret i1 %c
}
define i1 @tgt_offset_tested(ptr captures(address_is_null) %p) {
  %q = getelementptr i8, ptr %p, i64 -8
  %c = icmp eq ptr %q, null
  ret i1 %c
}

; expect: proved
define ptr @src_handed_back(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  ret ptr %q
}
define ptr @tgt_handed_back(ptr captures(ret: address, provenance) %p) {
  %q = getelementptr i8, ptr %p, i64 1
  ret ptr %q
}

; expect: unsupported captures
define ptr @src_provenance_handed_back(ptr %p) {
  ret ptr %p
}
define ptr @tgt_provenance_handed_back(ptr captures(address) %p) {
  ret ptr %p
}

; expect: unsupported captures
define ptr @src_handed_on(ptr %p) {
  call void @writes(ptr %p)
  ret ptr %p
}
define ptr @tgt_handed_on(ptr captures(ret: address, provenance) %p) {
  call void @writes(ptr %p)
  ret ptr %p
}

; expect: refuted
define i8 @src_not_returned(i8 noundef %x) {
  ret i8 0
}
define i8 @tgt_not_returned(i8 noundef returned %x) {
  ret i8 0
}
