; target: riscv64
; What the ABI gives a function, and what it must give back.

; expect: proved
define signext i32 @extended(i32 signext %x) {
  ret i32 %x
}
;| ret

; expect: refuted value
define signext i32 @upper_bits_are_unspecified(i32 %x) {
  ret i32 %x
}
;| ret

; expect: refuted value
define zeroext i8 @result_is_not_extended(i8 zeroext %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
;| addi a0, a0, 1; ret

; expect: proved
define zeroext i8 @poison_needs_no_extension(i8 zeroext %x) {
  %r = add nuw i8 %x, 1
  ret i8 %r
}
;| addi a0, a0, 1; ret

; expect: refuted value
define i64 @junk_is_not_zero(i64 %x) {
  ret i64 %x
}
;| add a0, a0, t0; ret

; expect: refuted value
define i64 @two_registers_of_junk_differ(i64 %x) {
  ret i64 %x
}
;| sub t0, t0, t1; add a0, a0, t0; ret

; expect: proved
define i64 @junk_stays_the_same(i64 %x) {
  ret i64 %x
}
;| add a0, a0, t0; sub a0, a0, t0; ret

; expect: refuted s1 is not restored
define void @saved_register() {
  ret void
}
;| li s1, 0; ret

; expect: refuted tp is not restored
define void @thread_pointer() {
  ret void
}
;| addi tp, tp, 8; ret

; expect: refuted s0 is not restored
define void @half_saved() {
  ret void
}
;| addi sp, sp, -16; sw s0, 0(sp); lw s0, 0(sp); addi sp, sp, 16; ret

; expect: refuted sp is not restored
define void @stack_pointer() {
  ret void
}
;| addi sp, sp, -16; ret

; expect: refuted return address
define void @skips_an_instruction() {
  ret void
}
;| jalr zero, 4(ra)

; expect: unknown below the stack pointer
define i64 @no_red_zone(i64 %x) {
  ret i64 %x
}
;| sd a0, -8(sp); ld a0, -8(sp); ret

; expect: refuted value
define i64 @popped_slot_is_lost(i64 %x) {
  ret i64 %x
}
;| addi sp, sp, -16; sd a0, 0(sp); addi sp, sp, 16; addi sp, sp, -16; ld a0, 0(sp); addi sp, sp, 16; ret

; expect: refuted caller's frame
define void @writes_the_callers_frame() {
  ret void
}
;| sd zero, 0(sp); ret

; expect: proved
define i64 @tenth(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %x) {
  ret i64 %x
}
;| ld a0, 8(sp); ret

; expect: refuted value
define i64 @ninth_for_tenth(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %x) {
  ret i64 %x
}
;| ld a0, 0(sp); ret

; expect: proved
define { i64, i8, ptr } @result_in_memory(i64 %a, ptr %p) {
  %one = insertvalue { i64, i8, ptr } zeroinitializer, i64 %a, 0
  %two = insertvalue { i64, i8, ptr } %one, ptr %p, 2
  ret { i64, i8, ptr } %two
}
;| sd a1, 0(a0); sb zero, 8(a0); sd a2, 16(a0); ret

; expect: refuted value
define [3 x i64] @result_is_not_all_stored() {
  ret [3 x i64] zeroinitializer
}
;| sd zero, 0(a0); sd zero, 8(a0); ret

; expect: proved
define i64 @select_of_poison_may_branch(i64 %a, i64 %b) {
  %sum = add nsw i64 %a, %b
  %test = icmp eq i64 %sum, 0
  %r = select i1 %test, i64 %a, i64 %b
  ret i64 %r
}
;| add t0, a0, a1; beqz t0, 1f; mv a0, a1; 1: ret

; expect: unsupported an instruction without a model
define void @floating_point() {
  ret void
}
;| .word 0x02a57553; ret

; expect: unsupported a system call
define void @system_call() {
  ret void
}
;| ecall; ret

; expect: unknown runs past its end
define void @no_return() {
  ret void
}
;| nop

; expect: refuted a trap
define void @traps() {
  ret void
}
;| unimp
