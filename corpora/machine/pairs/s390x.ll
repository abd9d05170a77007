; target: s390x
; Byte order, the condition code, loads and stores on a condition, and the ABI's save area.

@flag = external global i32, align 4
@words = external global [4 x i32], align 4
declare void @use(i64)
declare void @five(i64, i64, i64, i64, i64)

; expect: proved
define i8 @low_byte_is_last(ptr %p) {
  %word = load i32, ptr %p
  %r = trunc i32 %word to i8
  ret i8 %r
}
;| llc %r2, 3(%r2); br %r14

; expect: refuted value
define i8 @low_byte_is_not_first(ptr %p) {
  %word = load i32, ptr %p
  %r = trunc i32 %word to i8
  ret i8 %r
}
;| llc %r2, 0(%r2); br %r14

; expect: proved
define i32 @stack_argument(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i32 %f) {
  ret i32 %f
}
;| l %r2, 164(%r15); br %r14

; expect: refuted value
define i32 @stack_argument_is_on_the_right(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i32 %f) {
  ret i32 %f
}
;| l %r2, 160(%r15); br %r14

; expect: proved
define i64 @copy(i96 %x) {
  %r = trunc i96 %x to i64
  ret i64 %r
}
;| lg %r2, 8(%r2); br %r14

; expect: refuted value
define i64 @copy_is_of_whole_words(i96 %x) {
  %r = trunc i96 %x to i64
  ret i64 %r
}
;| lg %r2, 4(%r2); br %r14

; expect: proved
define i128 @wide_result(i128 %x) {
  ret i128 %x
}
;| mvc 0(16,%r2), 0(%r3); br %r14

; expect: refuted value
define i128 @wide_result_is_not_in_registers(i64 %x) {
  %r = zext i64 %x to i128
  ret i128 %r
}
;| lgr %r2, %r3; lghi %r3, 0; br %r14

; expect: proved
define i128 @helper(i128 %x, i128 %y) {
  %r = udiv i128 %x, %y
  ret i128 %r
}
;| stmg %r13, %r15, 104(%r15); aghi %r15, -176; lgr %r13, %r2; la %r2, 160(%r15); brasl %r14, __udivti3@PLT; mvc 0(16,%r13), 160(%r15); lmg %r13, %r15, 280(%r15); br %r14

; expect: refuted overlap
define i128 @helper_has_one_buffer_twice(i128 %x, i128 %y) {
  %r = udiv i128 %x, %y
  ret i128 %r
}
;| stmg %r13, %r15, 104(%r15); aghi %r15, -176; lgr %r13, %r2; la %r2, 160(%r15); mvc 160(16,%r15), 0(%r3); lgr %r3, %r2; brasl %r14, __udivti3@PLT; mvc 0(16,%r13), 160(%r15); lmg %r13, %r15, 280(%r15); br %r14

; expect: refuted value
define i64 @upper_half_is_kept(i32 %x) {
  %r = zext i32 %x to i64
  ret i64 %r
}
;| lr %r2, %r2; br %r14

; expect: proved
define i64 @swapped(i64 %x, i64 %y, i64 %z) {
  %c = icmp slt i64 %x, %y
  %r = select i1 %c, i64 %z, i64 %x
  ret i64 %r
}
;| cgr %r2, %r3; locgrhe %r4, %r2; lgr %r2, %r4; br %r14

; expect: refuted value
define i64 @trap_swap_mirror(i64 %x, i64 %y, i64 %z) {
  %c = icmp slt i64 %x, %y
  %r = select i1 %c, i64 %z, i64 %x
  ret i64 %r
}
;| cgr %r2, %r3; locgrh %r4, %r2; lgr %r2, %r4; br %r14

; expect: refuted value
define i64 @code_is_changed(i64 %x, i64 %y, i64 %z) {
  %c = icmp slt i64 %x, %y
  %r = select i1 %c, i64 %z, i64 %x
  ret i64 %r
}
;| cgr %r2, %r3; aghi %r4, 0; locgrl %r2, %r4; br %r14

; expect: refuted value
define i64 @overflow_hides_the_sign(i64 %x, i64 %y, i64 %z) {
  %sum = add i64 %x, %y
  %c = icmp slt i64 %sum, 0
  %r = select i1 %c, i64 %z, i64 %sum
  ret i64 %r
}
;| agr %r2, %r3; locgrl %r2, %r4; br %r14

; expect: proved
define i64 @without_overflow(i64 %x, i64 %y, i64 %z) {
  %sum = add nsw i64 %x, %y
  %c = icmp slt i64 %sum, 0
  %r = select i1 %c, i64 %z, i64 %sum
  ret i64 %r
}
;| agr %r2, %r3; locgrl %r2, %r4; br %r14

; expect: refuted value
define i64 @trap_swap_shared(i64 %x, i64 %y, i64 %z) {
  %c = icmp slt i64 %x, %y
  %first = select i1 %c, i64 %z, i64 %x
  %second = select i1 %c, i64 %z, i64 %x
  %r = add i64 %first, %second
  ret i64 %r
}
;| cgr %r2, %r3; lgr %r1, %r4; locgrhe %r1, %r2; locgrhe %r2, %r4; agr %r2, %r1; br %r14

; expect: proved
define i32 @load_on_condition(i32 %x, i32 %y) {
  %loaded = load i32, ptr @flag
  %c = icmp eq i32 %y, 0
  %r = select i1 %c, i32 %loaded, i32 %x
  ret i32 %r
}
;| larl %r1, flag; chi %r3, 0; loce %r2, 0(%r1); br %r14

; expect: unknown may differ
define i32 @trap_loc_volatile(i32 %x, i32 %y) {
  %loaded = load volatile i32, ptr @flag
  %c = icmp eq i32 %y, 0
  %r = select i1 %c, i32 %loaded, i32 %x
  ret i32 %r
}
;| larl %r1, flag; chi %r3, 0; loce %r2, 0(%r1); br %r14

; expect: proved
define i32 @volatile_then_select(i32 %x, i32 %y) {
  %loaded = load volatile i32, ptr @flag
  %c = icmp eq i32 %y, 0
  %r = select i1 %c, i32 %loaded, i32 %x
  ret i32 %r
}
;| lrl %r1, flag; chi %r3, 0; locre %r2, %r1; br %r14

; expect: refuted
define i64 @load_on_condition_may_fault(i64 %x, ptr %p) {
entry:
  %c = icmp eq ptr %p, null
  br i1 %c, label %end, label %load
load:
  %loaded = load i64, ptr %p
  br label %end
end:
  %r = phi i64 [ %x, %entry ], [ %loaded, %load ]
  ret i64 %r
}
;| cghi %r3, 0; locgne %r2, 0(%r3); br %r14

; expect: proved
define void @store_on_condition(i64 %x, ptr %p) {
entry:
  %c = icmp eq ptr %p, null
  br i1 %c, label %end, label %store
store:
  store i64 %x, ptr %p
  br label %end
end:
  ret void
}
;| cghi %r3, 0; stocgne %r2, 0(%r3); br %r14

; expect: proved
define void @return_on_condition(i64 %x, ptr %p) {
entry:
  %c = icmp eq ptr %p, null
  br i1 %c, label %end, label %store
store:
  store i64 %x, ptr %p
  br label %end
end:
  ret void
}
;| cgibe %r3, 0, 0(%r14); stg %r2, 0(%r3); br %r14

; expect: refuted
define void @copy_goes_from_the_left(ptr %p) {
  %pair = load i16, ptr %p, align 1
  %next = getelementptr i8, ptr %p, i64 1
  store i16 %pair, ptr %next, align 1
  ret void
}
;| mvc 1(2,%r2), 0(%r2); br %r14

; expect: proved
define void @long_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 200, i1 false)
  ret void
}
;| mvc 0(200,%r2), 0(%r3); br %r14

; expect: unknown
define void @long_copy_is_no_move(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 200, i1 false)
  ret void
}
;| mvc 0(200,%r2), 0(%r3); br %r14

; expect: proved
define void @compare_and_trap(i32 %x) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %trap, label %end
trap:
  call void @llvm.trap()
  unreachable
end:
  ret void
}
;| citl %r2, 5; br %r14

; expect: proved
define void @branch_to_trap(i32 %x) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %trap, label %end
trap:
  call void @llvm.trap()
  unreachable
end:
  ret void
}
;| chi %r2, 5; jl .+2; br %r14

; expect: refuted
define void @traps_too_often(i32 %x) {
entry:
  %c = icmp slt i32 %x, 5
  br i1 %c, label %trap, label %end
trap:
  call void @llvm.trap()
  unreachable
end:
  ret void
}
;| citle %r2, 5; br %r14

; expect: refuted division overflows
define i64 @dividend_has_two_registers(i64 %x, i64 %y) {
  %r = udiv i64 %x, %y
  ret i64 %r
}
;| lgr %r0, %r3; lgr %r1, %r2; dlgr %r0, %r3; lgr %r2, %r1; br %r14

; expect: refuted value
define i64 @quotient_of_words_is_no_word(i32 %x) {
  %wide = sext i32 %x to i64
  %negated = sub i64 0, %wide
  %low = trunc i64 %negated to i32
  %r = sext i32 %low to i64
  ret i64 %r
}
;| lgfr %r1, %r2; lghi %r3, -1; dsgr %r0, %r3; lgr %r2, %r1; br %r14

; expect: proved
define i64 @spill(i64 %x) {
  call void @use(i64 %x)
  ret i64 %x
}
;| stmg %r14, %r15, 112(%r15); aghi %r15, -168; stg %r2, 160(%r15); brasl %r14, use@PLT; lg %r2, 160(%r15); lmg %r14, %r15, 280(%r15); br %r14

; expect: refuted value
define i64 @save_area_is_the_callees(i64 %x) {
  call void @use(i64 %x)
  ret i64 %x
}
;| stmg %r14, %r15, 112(%r15); aghi %r15, -168; stg %r2, 152(%r15); brasl %r14, use@PLT; lg %r2, 152(%r15); lmg %r14, %r15, 280(%r15); br %r14

; expect: refuted
define void @callee_gets_no_save_area(i64 %x) {
  call void @use(i64 %x)
  ret void
}
;| stg %r14, 112(%r15); brasl %r14, use@PLT; lg %r14, 112(%r15); br %r14

; expect: proved
define i64 @fifth_argument(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  ret i64 %e
}
;| lgr %r2, %r6; br %r14

; expect: refuted %r6 is not restored
define i64 @fifth_argument_is_saved(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %r = add i64 %e, 1
  ret i64 %r
}
;| aghi %r6, 1; lgr %r2, %r6; br %r14

; expect: refuted %r6 is not restored
define void @tail_call_changes_the_fifth(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  tail call void @five(i64 %a, i64 %b, i64 %c, i64 %d, i64 0)
  ret void
}
;| lghi %r6, 0; jg five@PLT

; expect: refuted %f8 is not restored
define void @floats_are_saved(i64 %x) {
  ret void
}
;| ldgr %f8, %r2; br %r14

; expect: proved
define ptr @relative() {
  ret ptr getelementptr (i8, ptr @words, i64 4)
}
;| larl %r2, words+4; br %r14

; expect: proved
define ptr @through_the_table() {
  ret ptr getelementptr (i8, ptr @words, i64 4)
}
;| lgrl %r2, words@GOT; la %r2, 4(%r2); br %r14

; expect: unsupported relocation
define ptr @odd_distance() {
  ret ptr getelementptr (i8, ptr @words, i64 5)
}
;| larl %r2, words+5; br %r14

; expect: refuted misaligned
define i64 @relative_access_is_aligned() {
  %r = load i64, ptr @words, align 4
  ret i64 %r
}
;| lgrl %r2, words; br %r14
