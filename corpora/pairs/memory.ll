; Objects, provenance and address spaces.

target datalayout = "p1:16:16"

@a = global i32 0
@b = global i32 0
@table = constant [4 x i8] c"\01\02\04\08"

; expect: proved
define i32 @src_forwarded(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_forwarded(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}

; expect: refuted value
define i32 @src_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; Unaligned accesses can overlap in part.
; expect: refuted value
define i1 @src_partial_overlap(ptr %p, ptr %q) {
  store i16 0, ptr %p, align 1
  store i16 -1, ptr %q, align 1
  %v = load i16, ptr %p, align 1
  %r = icmp eq i16 %v, 255
  ret i1 %r
}
define i1 @tgt_partial_overlap(ptr %p, ptr %q) {
  store i16 0, ptr %p, align 1
  store i16 -1, ptr %q, align 1
  ret i1 false
}

; expect: refuted value
define i32 @src_argument_is_global(ptr %p) {
  store i32 1, ptr @a
  store i32 2, ptr %p
  %r = load i32, ptr @a
  ret i32 %r
}
define i32 @tgt_argument_is_global(ptr %p) {
  store i32 1, ptr @a
  store i32 2, ptr %p
  ret i32 1
}

; expect: proved
define i1 @src_globals_apart() {
  %r = icmp eq ptr @a, @b
  ret i1 %r
}
define i1 @tgt_globals_apart() {
  ret i1 false
}

; One past the end of an object may be the start of the next.
; expect: refuted value
define i1 @src_globals_adjacent() {
  %end = getelementptr i8, ptr @a, i64 4
  %r = icmp eq ptr %end, @b
  ret i1 %r
}
define i1 @tgt_globals_adjacent() {
  ret i1 false
}

; expect: refuted value
define ptr @src_provenance(ptr noundef %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  %r = select i1 %same, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_provenance(ptr noundef %p, ptr noundef %q) {
  ret ptr %q
}

; expect: refuted poison
define ptr @src_gains_inbounds(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 1
  ret ptr %r
}
define ptr @tgt_gains_inbounds(ptr %p) {
  %r = getelementptr inbounds i8, ptr %p, i64 1
  ret ptr %r
}

; expect: refuted misaligned
define i32 @src_gains_alignment(ptr %p) {
  %r = load i32, ptr %p, align 2
  ret i32 %r
}
define i32 @tgt_gains_alignment(ptr %p) {
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; expect: refuted read-only
define void @src_stores_back(ptr %p) {
  %v = load i8, ptr %p
  ret void
}
define void @tgt_stores_back(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

; expect: refuted memory
define void @src_dropped_store(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_dropped_store(ptr %p) {
  ret void
}

; expect: proved
define i8 @src_table(i64 noundef %i) {
  %p = getelementptr inbounds i8, ptr @table, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_table(i64 noundef %i) {
  %n = trunc i64 %i to i8
  %r = shl i8 1, %n
  ret i8 %r
}

; expect: proved
define i8 @src_stack(ptr %p, i16 %x) {
  %slot = alloca i16
  store i16 %x, ptr %slot
  store i8 0, ptr %p
  %high = getelementptr i8, ptr %slot, i64 1
  %r = load i8, ptr %high
  ret i8 %r
}
define i8 @tgt_stack(ptr %p, i16 %x) {
  store i8 0, ptr %p
  %high = lshr i16 %x, 8
  %r = trunc i16 %high to i8
  ret i8 %r
}

; Pointers in different address spaces may name one object.
; expect: unknown address spaces
define i8 @src_across_spaces(ptr %p, ptr addrspace(1) %q) {
  store i8 1, ptr %p
  store i8 2, ptr addrspace(1) %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_across_spaces(ptr %p, ptr addrspace(1) %q) {
  store i8 1, ptr %p
  store i8 2, ptr addrspace(1) %q
  ret i8 1
}

; expect: refuted memory
define void @src_odd_sized_store(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_odd_sized_store(ptr %p) {
  store i1 true, ptr %p
  ret void
}

; expect: unknown alias metadata
define i8 @src_gains_tbaa(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_gains_tbaa(ptr %p) {
  %r = load i8, ptr %p, !tbaa !0
  ret i8 %r
}

; Unchanged code needs no model.
; expect: proved
define i8 @src_unchanged(ptr %p) {
  %r = load volatile i8, ptr %p, !tbaa !0
  ret i8 %r
}
define i8 @tgt_unchanged(ptr %q) {
  %s = load volatile i8, ptr %q, !tbaa !0
  ret i8 %s
}

!0 = !{!1, !1, i64 0}
!1 = !{!"char", !2, i64 0}
!2 = !{!"root"}

; One poison byte spoils its neighbours, whatever becomes of a pointer among them.
; expect: refuted poison
define void @src_copy_as_integer(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}
define void @tgt_copy_as_integer(ptr %to, ptr %from) {
  %bytes = load i64, ptr %from, align 1
  store i64 %bytes, ptr %to, align 1
  ret void
}

; expect: unknown provenance
define i8 @src_copy_beside_undef(ptr noundef %p, ptr noundef %q, i8 noundef %x) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false)
  %r = call i8 @llvm.smin.i8(i8 %x, i8 undef)
  ret i8 %r
}
define i8 @tgt_copy_beside_undef(ptr noundef %p, ptr noundef %q, i8 noundef %x) {
  %v = load i8, ptr %q
  store i8 %v, ptr %p
  ret i8 -128
}
