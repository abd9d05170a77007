; target: xcore
; The word at `sp[0]`, the registers `dp` and `cp`, tables of jumps, and instructions with two results.

@word = external global i32
@byte = external global i8
@pair = external global [2 x i32]
@thread = external thread_local global i32

declare void @callee(i32)

; expect: proved
define i32 @the_first_word_is_the_callees(i32 %x) {
  ret i32 %x
}
;| stw r0, sp[0]; ldc r0, 0; ldw r0, sp[0]; retsp 0

; expect: refuted
define i32 @the_second_word_is_the_callers(i32 %x) {
  ret i32 %x
}
;| stw r0, sp[1]; retsp 0

; expect: proved
define i32 @kept_over_a_call(i32 %x) {
  call void @callee(i32 %x)
  ret i32 %x
}
;| entsp 2; stw r0, sp[1]; bl callee; ldw r0, sp[1]; retsp 2

; expect: refuted value
define i32 @a_callee_may_write_the_first_word(i32 %x) {
  call void @callee(i32 %x)
  ret i32 %x
}
;| entsp 2; stw r0, sp[0]; bl callee; ldw r0, sp[0]; retsp 2

; expect: refuted
define i64 @so_may_a_helper(i64 %x, i64 %y) {
  %r = udiv i64 %x, %y
  ret i64 %r
}
;| stw lr, sp[0]; bl __udivdi3; ldw lr, sp[0]; retsp 0

; expect: proved
define i64 @a_pair_is_split_between_a_register_and_the_stack(i32 %a, i32 %b, i32 %c, i64 %x) {
  ret i64 %x
}
;| mov r0, r3; ldw r1, sp[1]; retsp 0

; expect: unsupported on the stack
define [5 x i32] @a_fifth_word_of_a_result() {
  ret [5 x i32] zeroinitializer
}
;| ldc r1, 0; stw r1, r0[0]; stw r1, r0[1]; stw r1, r0[2]; stw r1, r0[3]; stw r1, r0[4]; retsp 0

; expect: proved
define i32 @near_dp() {
  %r = load i32, ptr getelementptr (i32, ptr @pair, i32 1)
  ret i32 %r
}
;| ldw r0, dp[pair+4]; retsp 0

; expect: refuted value
define ptr @dp_has_moved() {
  ret ptr @word
}
;| ldaw r1, dp[0]; extdp 1; ldaw r0, dp[word]; set dp, r1; retsp 0

; expect: refuted dp is changed
define void @a_callee_needs_dp() {
  call void @callee(i32 0)
  ret void
}
;| entsp 1; extdp 1; ldc r0, 0; bl callee; ldaw dp, dp[1]; retsp 1

; expect: refuted link-range
define ptr @before_its_variable() {
  ret ptr getelementptr (i32, ptr @pair, i32 -1)
}
;| ldaw r0, dp[pair-4]; retsp 0

; expect: proved
define i32 @a_variable_starts_a_word() {
  %address = ptrtoint ptr @byte to i32
  %r = and i32 %address, 3
  ret i32 %r
}
;| ldc r0, 0; retsp 0

; expect: refuted value
define i32 @but_not_a_pair_of_words() {
  %address = ptrtoint ptr @byte to i32
  %r = and i32 %address, 7
  ret i32 %r
}
;| ldc r0, 0; retsp 0

; expect: unsupported does not suit
define ptr @a_function_may_not_start_a_word() {
  ret ptr @callee
}
;| ldaw r0, dp[callee]; retsp 0

; expect: unsupported thread-local
define ptr @thread_local() {
  ret ptr @thread
}
;| ldaw r0, dp[thread]; retsp 0

; expect: proved
define i32 @table(i32 %x) {
  %i = and i32 %x, 1
  %r = add i32 %i, 5
  ret i32 %r
}
;| zext r0, 1; bru r0; .jmptable 1f, 2f; 1: ldc r0, 5; retsp 0; 2: ldc r0, 6; retsp 0

; expect: refuted value
define i32 @table_in_another_order(i32 %x) {
  %i = and i32 %x, 1
  %r = add i32 %i, 5
  ret i32 %r
}
;| zext r0, 1; bru r0; .jmptable 2f, 1f; 1: ldc r0, 5; retsp 0; 2: ldc r0, 6; retsp 0

; expect: unknown stay in its table
define i32 @past_the_table(i32 %x) {
  ret i32 5
}
;| zext r0, 2; bru r0; bu 1f; bu 1f; ldc r0, 6; retsp 0; 1: ldc r0, 5; retsp 0

; expect: unknown stay in its table
define i32 @into_an_entry(i32 %x) {
  ret i32 5
}
;| zext r0, 1; bru r0; .jmptable32 1f, 1f; .space 128; 1: ldc r0, 5; retsp 0

; expect: proved
define void @misaligned(ptr %p) {
  %x = load i32, ptr %p, align 1
  %y = add i32 %x, 1
  store i32 %y, ptr %p, align 1
  ret void
}
;| entsp 2; stw r0, sp[1]; bl __misaligned_load; add r1, r0, 1; ldw r0, sp[1]; bl __misaligned_store; retsp 2

; expect: refuted
define void @a_routine_stores_a_whole_word(ptr %p) {
  store i16 0, ptr %p, align 1
  ret void
}
;| entsp 1; ldc r1, 0; bl __misaligned_store; retsp 1

; expect: refuted value
define i32 @a_routine_may_write_the_first_word(i32 %x) {
  ret i32 %x
}
;| entsp 1; stw r0, sp[0]; ldaw r0, sp[0]; bl __misaligned_load; retsp 1

; expect: unknown not aligned
define void @a_copy_between_words(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 8, i1 false)
  ret void
}
;| entsp 1; ldc r2, 8; bl __memcpy_4; retsp 1

; expect: proved
define i64 @sum(i64 %x, i64 %y) {
  %r = add i64 %x, %y
  ret i64 %r
}
;| ldc r11, 0; ladd r2, r0, r0, r2, r11; ladd r2, r1, r1, r3, r2; retsp 0

; expect: refuted value
define i64 @a_carry_of_junk(i64 %x, i64 %y) {
  %r = add i64 %x, %y
  ret i64 %r
}
;| ladd r2, r0, r0, r2, r11; ladd r2, r1, r1, r3, r2; retsp 0

; expect: unsupported does not suit
define i32 @two_results_for_one_register(i32 %x, i32 %y) {
  %r = add i32 %x, %y
  ret i32 %r
}
;| ldc r11, 0; ladd r0, r0, r0, r1, r11; retsp 0

; expect: refuted
define i32 @an_unused_quotient_may_trap(i32 %x, i32 %y) {
  ret i32 %x
}
;| divu r2, r0, r1; retsp 0

; expect: refuted a trap
define void @a_conditional_trap(i32 %x) {
  ret void
}
;| ecallt r0; retsp 0
