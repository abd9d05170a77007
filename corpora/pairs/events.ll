; Instructions that are compared and not modelled, exceptions, assumptions and inttoptr.

declare i8 @get()
declare void @use(i8)
declare i32 @personality(...)

; expect: proved
define i8 @src_volatile(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  store volatile i8 %y, ptr %p
  ret i8 %y
}
define i8 @tgt_volatile(ptr noundef %p, i8 noundef %x) {
  %y = shl i8 %x, 1
  store volatile i8 %y, ptr %p
  ret i8 %y
}

; expect: unknown only compared
define i8 @src_volatile_dropped(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  %v = load volatile i8, ptr %p
  ret i8 %y
}
define i8 @tgt_volatile_dropped(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  %v = load i8, ptr %p
  ret i8 %y
}

; A volatile store need not return, so the division may not run.
; expect: unknown only compared
define i8 @src_volatile_may_trap(ptr noundef %p, i8 noundef %x) {
  store volatile i8 0, ptr %p
  %y = udiv i8 1, %x
  ret i8 %y
}
define i8 @tgt_volatile_may_trap(ptr noundef %p, i8 noundef %x) {
  %y = udiv i8 1, %x
  store volatile i8 0, ptr %p
  ret i8 %y
}

; What is stored to the stack before it matters.
; expect: unknown only compared
define i8 @src_volatile_slot(ptr noundef %p, i8 noundef %x) {
  %s = alloca i8
  store i8 1, ptr %s
  %y = load volatile i8, ptr %s
  ret i8 %y
}
define i8 @tgt_volatile_slot(ptr noundef %p, i8 noundef %x) {
  %s = alloca i8
  store i8 2, ptr %s
  %y = load volatile i8, ptr %s
  ret i8 %y
}

; expect: proved
define i8 @src_atomic(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  %v = atomicrmw add ptr %p, i8 %y seq_cst
  fence acquire
  ret i8 %y
}
define i8 @tgt_atomic(ptr noundef %p, i8 noundef %x) {
  %y = shl i8 %x, 1
  %v = atomicrmw add ptr %p, i8 %y seq_cst
  fence acquire
  ret i8 %y
}

; expect: unknown only compared
define i8 @src_weaker_order(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  store atomic i8 %y, ptr %p release, align 1
  ret i8 %y
}
define i8 @tgt_weaker_order(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  store atomic i8 %y, ptr %p monotonic, align 1
  ret i8 %y
}

; expect: unknown only compared
define i8 @src_across_fence(ptr noundef %p, i8 noundef %x) {
  store i8 1, ptr %p
  fence release
  ret i8 0
}
define i8 @tgt_across_fence(ptr noundef %p, i8 noundef %x) {
  fence release
  store i8 1, ptr %p
  ret i8 0
}

; expect: proved
define i8 @src_assembly(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  call void asm sideeffect "nop", "r"(i8 %y)
  ret i8 %y
}
define i8 @tgt_assembly(ptr noundef %p, i8 noundef %x) {
  %y = shl i8 %x, 1
  call void asm sideeffect "nop", "r"(i8 %y)
  ret i8 %y
}

; expect: unknown assembly
define i8 @src_other_assembly(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  call void asm sideeffect "nop", ""()
  ret i8 %y
}
define i8 @tgt_other_assembly(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  call void asm sideeffect "hlt", ""()
  ret i8 %y
}

; expect: proved
define i8 @src_long_fill(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 %y, i1 false)
  ret i8 %y
}
define i8 @tgt_long_fill(ptr noundef %p, i8 noundef %x) {
  %y = shl i8 %x, 1
  call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 %y, i1 false)
  ret i8 %y
}

; expect: refuted
define i8 @src_other_length(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 %y, i1 false)
  ret i8 %y
}
define i8 @tgt_other_length(ptr noundef %p, i8 noundef %x) {
  %y = add i8 %x, %x
  call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 %x, i1 false)
  ret i8 %y
}

; expect: proved
define i8 @src_invoke(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = add i8 %v, %v
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}
define i8 @tgt_invoke(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = shl i8 %v, 1
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}

; expect: refuted value
define i8 @src_invoke_result(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = add i8 %v, %v
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}
define i8 @tgt_invoke_result(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = shl i8 %v, 2
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}

; expect: unknown landing pad
define i8 @src_cleanup_changed(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = add i8 %v, %v
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}
define i8 @tgt_cleanup_changed(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = add i8 %v, %v
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 0)
  resume { ptr, i32 } %e
}

; expect: unknown landing pad
define i8 @src_cleanup_dropped(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() to label %ok unwind label %pad
ok:
  %y = add i8 %v, %v
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}
define i8 @tgt_cleanup_dropped(i8 noundef %x) personality ptr @personality {
  %v = call i8 @get()
  %y = add i8 %v, %v
  ret i8 %y
}

; expect: proved
define i8 @src_never_unwinds(i8 noundef %x) personality ptr @personality {
  %v = invoke i8 @get() nounwind to label %ok unwind label %pad
ok:
  %y = add i8 %v, %v
  ret i8 %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(i8 %x)
  resume { ptr, i32 } %e
}
define i8 @tgt_never_unwinds(i8 noundef %x) personality ptr @personality {
  %v = call i8 @get() nounwind
  %y = add i8 %v, %v
  ret i8 %y
}

; expect: proved
define i1 @src_assumed_nonnull(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt_assumed_nonnull(ptr noundef %p) {
  ret i1 false
}

; The pointer is 1 more than a multiple of 4.
; expect: proved
define i1 @src_assumed_offset(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 4, i64 1) ]
  %a = ptrtoint ptr %p to i2
  %r = icmp eq i2 %a, 1
  ret i1 %r
}
define i1 @tgt_assumed_offset(ptr noundef %p) {
  ret i1 true
}

; expect: refuted undefined
define i1 @src_assumed_more(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 4) ]
  ret i1 true
}
define i1 @tgt_assumed_more(ptr noundef %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  ret i1 true
}

; expect: proved
define i8 @src_from_integer(i64 noundef %a) {
  %b = add i64 %a, %a
  %p = inttoptr i64 %b to ptr
  %y = load i8, ptr %p
  ret i8 %y
}
define i8 @tgt_from_integer(i64 noundef %a) {
  %b = shl i64 %a, 1
  %p = inttoptr i64 %b to ptr
  %y = load i8, ptr %p
  ret i8 %y
}

; It may come back with the provenance of another object.
; expect: unknown made from an integer
define ptr @src_round_trip(ptr noundef %p) {
  %a = ptrtoint ptr %p to i64
  %q = inttoptr i64 %a to ptr
  ret ptr %q
}
define ptr @tgt_round_trip(ptr noundef %p) {
  ret ptr %p
}
