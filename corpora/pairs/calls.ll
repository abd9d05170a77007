; Unknown callees, and attributes.

@g = global ptr null

declare void @f()
declare void @h()
declare i8 @get()
declare void @take(ptr)
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i32 @puts(ptr)

; expect: refuted call
define void @src_reordered() {
  call void @f()
  call void @h()
  ret void
}
define void @tgt_reordered() {
  call void @h()
  call void @f()
  ret void
}

; expect: refuted only the source calls @get
define i8 @src_merged() {
  %a = call i8 @get()
  %b = call i8 @get()
  ret i8 %a
}
define i8 @tgt_merged() {
  %a = call i8 @get()
  ret i8 %a
}

; expect: proved
define i8 @src_pure_merged(i8 noundef %x) {
  %a = call i8 @pure(i8 %x)
  %b = call i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_pure_merged(i8 noundef %x) {
  ret i8 0
}

; expect: proved
define i8 @src_hoisted(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = call i8 @get()
  ret i8 %x
b:
  %y = call i8 @get()
  ret i8 0
}
define i8 @tgt_hoisted(i1 %c) {
  %x = call i8 @get()
  %r = select i1 %c, i8 %x, i8 0
  ret i8 %r
}

; The callee may not return.
; expect: refuted undefined behaviour
define i8 @src_division_hoisted(i8 noundef %x) {
  call void @f()
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt_division_hoisted(i8 noundef %x) {
  %r = udiv i8 1, %x
  call void @f()
  ret i8 %r
}

; expect: refuted at the call of @f
define void @src_store_seen_by_callee(ptr %p) {
  store i8 1, ptr %p
  call void @f()
  store i8 2, ptr %p
  ret void
}
define void @tgt_store_seen_by_callee(ptr %p) {
  call void @f()
  store i8 2, ptr %p
  ret void
}

; expect: refuted value
define i8 @src_callee_writes(ptr %p) {
  store i8 1, ptr %p
  call void @f()
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_callee_writes(ptr %p) {
  store i8 1, ptr %p
  call void @f()
  ret i8 1
}

; expect: refuted lifetime
define void @src_callee_frees(ptr %p) {
  %v = load i8, ptr %p
  call void @f()
  ret void
}
define void @tgt_callee_frees(ptr %p) {
  call void @f()
  %v = load i8, ptr %p
  ret void
}

; expect: proved
define i8 @src_private_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @f()
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_private_slot() {
  call void @f()
  ret i8 1
}

; expect: refuted value
define i8 @src_escaped_slot() {
  %slot = alloca i8
  call void @take(ptr %slot)
  store i8 1, ptr %slot
  call void @f()
  %r = load i8, ptr %slot
  ret i8 %r
}
define i8 @tgt_escaped_slot() {
  %slot = alloca i8
  call void @take(ptr %slot)
  store i8 1, ptr %slot
  call void @f()
  ret i8 1
}

; expect: refuted unwinds
define void @src_gains_nounwind() {
  call void @f()
  ret void
}
define void @tgt_gains_nounwind() {
  call void @f() nounwind
  ret void
}

; expect: unknown memory(read)
define void @src_call_gains_promise() {
  call void @f()
  ret void
}
define void @tgt_call_gains_promise() {
  call void @f() memory(read)
  ret void
}

; expect: refuted forbid
define void @src_breaks_readonly(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_breaks_readonly(ptr readonly %p) {
  store i8 0, ptr %p
  ret void
}

; Poison may become any pointer, but not one that must not be captured.
; expect: unknown captures
define void @src_captured_for_poison(ptr captures(none) %p) {
  %bad = select i1 poison, ptr %p, ptr %p
  store ptr %bad, ptr @g
  ret void
}
define void @tgt_captured_for_poison(ptr captures(none) %p) {
  store ptr %p, ptr @g
  ret void
}

; expect: unsupported noalias
define void @src_gains_noalias(ptr %p, ptr %q) {
  store i8 0, ptr %p
  store i8 1, ptr %q
  ret void
}
define void @tgt_gains_noalias(ptr noalias %p, ptr %q) {
  store i8 0, ptr %p
  store i8 1, ptr %q
  ret void
}

; expect: unknown library function
define void @src_library(ptr %p) {
  call i32 @puts(ptr %p)
  ret void
}
define void @tgt_library(ptr %p) {
  ret void
}

; expect: unknown calling convention
define i8 @src_loses_extension(i8 signext %x) {
  ret i8 %x
}
define i8 @tgt_loses_extension(i8 %x) {
  ret i8 %x
}

; Right, by a choice of the source that the replay does not follow.
; expect: proved
define i8 @src_body_behind_freeze() {
  %c = freeze i1 poison
  br i1 %c, label %call, label %done
call:
  %r = call i8 @seven()
  ret i8 %r
done:
  ret i8 0
}
define i8 @tgt_body_behind_freeze() {
  ret i8 7
}
define i8 @seven() {
  ret i8 7
}
