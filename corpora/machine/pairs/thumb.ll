; target: thumbv7m
; IT blocks, the lowest bit of a pointer to code, literals, and the runtime library of the EABI.

@counter = global i32 0
@other = global i32 0
@local = thread_local(localexec) global i32 0
declare void @effect()
declare i32 @f(i32)
declare void @wide(i32, i64)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

; expect: proved
define i32 @both_arms(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 3, i32 4
  ret i32 %r
}
;| .type both_arms, %function; cmp r0, r1; ite lo; movlo r0, #3; movhs r0, #4; bx lr

; expect: refuted value
define i32 @signed_for_unsigned(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 3, i32 4
  ret i32 %r
}
;| .type signed_for_unsigned, %function; cmp r0, r1; ite lt; movlt r0, #3; movge r0, #4; bx lr

; expect: refuted value
define i32 @flags_change_inside_a_block(i32 %x) {
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 2, i32 %x
  ret i32 %r
}
;| .type flags_change_inside_a_block, %function; cmp r0, #0; itt eq; addseq r0, #1; addeq r0, #1; bx lr

; expect: proved
define i32 @short_forms_keep_flags_inside_a_block(i32 %x) {
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 2, i32 %x
  ret i32 %r
}
;| .type short_forms_keep_flags_inside_a_block, %function; cmp r0, #0; itt eq; addeq r0, #1; addeq r0, #1; bx lr

; expect: refuted value
define i64 @carry_of_an_add_without_flags(i64 %x, i64 %y) {
  %r = add i64 %x, %y
  ret i64 %r
}
;| .type carry_of_an_add_without_flags, %function; add r0, r2; adcs r1, r3; bx lr

; expect: refuted value
define i32 @flags_after_a_call(i32 %x) {
  call void @effect()
  %c = icmp eq i32 %x, 0
  %r = zext i1 %c to i32
  ret i32 %r
}
;| .type flags_after_a_call, %function; push {r4, lr}; cmp r0, #0; bl effect; ite eq; moveq r0, #1; movne r0, #0; pop {r4, pc}

; expect: proved
define i32 @guarded_load(ptr %p) {
  %c = icmp eq ptr %p, null
  br i1 %c, label %none, label %some
some:
  %x = load i32, ptr %p
  ret i32 %x
none:
  ret i32 0
}
;| .type guarded_load, %function; cmp r0, #0; it ne; ldrne r0, [r0]; bx lr

; expect: refuted
define void @store_under_the_other_condition(ptr %p, i32 %x) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %end, label %some
some:
  store i32 %x, ptr %p
  br label %end
end:
  ret void
}
;| .type store_under_the_other_condition, %function; cmp r1, #0; it eq; streq r1, [r0]; bx lr

; expect: proved
define i32 @guarded_return_and_tail_call(i32 %x) {
  %y = call i32 @f(i32 %x)
  switch i32 %y, label %again [ i32 0, label %end  i32 1, label %end ]
again:
  %z = tail call i32 @f(i32 %y)
  ret i32 %z
end:
  ret i32 %y
}
;| .type guarded_return_and_tail_call, %function; push {r4, lr}; bl f; cmp r0, #0; it eq; popeq {r4, pc}
;| pop {r4, lr}; cmp r0, #1; bne.w f; bx lr

; expect: unsupported does not suit
define i32 @jump_into_a_block(i32 %x, i32 %y) {
  ret i32 %x
}
;| .type jump_into_a_block, %function; cmp r1, #0; beq 1f; it eq; 1: moveq r0, #1; bx lr

; expect: unsupported does not suit
define void @return_from_the_middle_of_a_block() {
  ret void
}
;| .type return_from_the_middle_of_a_block, %function; cmp r0, r0; .inst.n 0xbf04; bx lr; bx lr

; expect: refuted return address
define void @return_to_arm_mode() {
  ret void
}
;| .type return_to_arm_mode, %function; bic lr, lr, #1; bx lr

; expect: unknown no code
define void @symbol_without_the_lowest_bit() {
  ret void
}
;| bx lr

; expect: unsupported
define void @jump_to_an_even_label() {
  ret void
}
;| .type jump_to_an_even_label, %function; adr.w r0, 1f; bx r0; 1: bx lr

; expect: refuted value
define ptr @pointer_without_the_lowest_bit() {
  ret ptr @effect
}
;| .type pointer_without_the_lowest_bit, %function
;| movw r0, :lower16:effect; movt r0, :upper16:effect; bic r0, r0, #1; bx lr

; expect: refuted value
define ptr @halves_of_two_symbols() {
  ret ptr @counter
}
;| .type halves_of_two_symbols, %function; movw r0, :lower16:counter; movt r0, :upper16:other; bx lr

; expect: refuted value
define ptr @halves_with_two_addends() {
  ret ptr getelementptr (i8, ptr @counter, i32 4)
}
;| .type halves_with_two_addends, %function; movw r0, :lower16:counter+4; movt r0, :upper16:counter; bx lr

; expect: proved
define ptr @negative_addend() {
  ret ptr getelementptr (i8, ptr @counter, i32 -2)
}
;| .type negative_addend, %function; movw r0, :lower16:counter-2; movt r0, :upper16:counter-2; bx lr

; expect: proved
define i32 @literals() {
  %x = load i32, ptr @counter
  %r = add i32 %x, 305419896
  ret i32 %r
}
;| .type literals, %function; ldr r0, 1f; ldr r1, 2f; ldr r0, [r0]; add r0, r1; bx lr
;| .p2align 2; 1: .word counter; 2: .word 0x12345678

; expect: proved
define i32 @literal_right_after_a_relocation() {
  %r = tail call i32 @f(i32 305419896)
  ret i32 %r
}
;| .type literal_right_after_a_relocation, %function; b 2f; .p2align 2; 2: nop; ldr r0, 1f; b.w f; 1: .word 0x12345678

; expect: unsupported the middle of an instruction
define i32 @half_of_an_instruction_that_the_linker_changes(i32 %x) {
  ret i32 %x
}
;| .type half_of_an_instruction_that_the_linker_changes, %function; b 1f+2; 1: movw r0, :lower16:counter; bx lr

; expect: refuted value
define ptr @addend_of_a_literal() {
  ret ptr @counter
}
;| .type addend_of_a_literal, %function; ldr r0, 1f; bx lr; .p2align 2; 1: .word counter+4

; expect: unknown
define i32 @part_of_an_address_as_a_literal() {
  ret i32 0
}
;| .type part_of_an_address_as_a_literal, %function; ldrh r0, 1f; bx lr; .p2align 2; 1: .word counter

; expect: proved
define i32 @table_of_bytes(i32 %x) {
  switch i32 %x, label %none [ i32 0, label %a  i32 1, label %b  i32 2, label %a ]
a:
  ret i32 7
b:
  ret i32 9
none:
  ret i32 %x
}
;| .type table_of_bytes, %function; cmp r0, #2; it hi; bxhi lr; tbb [pc, r0]; .byte 2, 4, 2, 0
;| movs r0, #7; bx lr; movs r0, #9; bx lr

; expect: refuted value
define i32 @table_with_a_wrong_entry(i32 %x) {
  switch i32 %x, label %none [ i32 0, label %a  i32 1, label %b  i32 2, label %a ]
a:
  ret i32 7
b:
  ret i32 9
none:
  ret i32 %x
}
;| .type table_with_a_wrong_entry, %function; cmp r0, #2; it hi; bxhi lr; tbb [pc, r0]; .byte 2, 4, 4, 0
;| movs r0, #7; bx lr; movs r0, #9; bx lr

; expect: unknown
define i32 @table_without_a_bound(i32 %x) {
  ret i32 7
}
;| .type table_without_a_bound, %function; tbb [pc, r0]; .byte 1, 1; movs r0, #7; bx lr

; expect: proved
define i64 @aligned_pair(ptr %p) {
  %x = load i64, ptr %p, align 4
  ret i64 %x
}
;| .type aligned_pair, %function; ldrd r0, r1, [r0]; bx lr

; expect: refuted misaligned
define i64 @misaligned_pair(ptr %p) {
  %x = load i64, ptr %p, align 2
  ret i64 %x
}
;| .type misaligned_pair, %function; ldrd r0, r1, [r0]; bx lr

; expect: refuted
define void @wide_argument_in_an_odd_register(i64 %x) {
  tail call void @wide(i32 0, i64 %x)
  ret void
}
;| .type wide_argument_in_an_odd_register, %function; mov r2, r1; mov r1, r0; movs r0, #0; b wide

; expect: refuted misaligned
define void @one_word_pushed_before_a_call() {
  call void @effect()
  ret void
}
;| .type one_word_pushed_before_a_call, %function; push {lr}; bl effect; pop {pc}

; expect: proved
define i64 @remainder_in_the_upper_registers(i64 %x, i64 %y) {
  %r = urem i64 %x, %y
  ret i64 %r
}
;| .type remainder_in_the_upper_registers, %function; push {r4, lr}; bl __aeabi_uldivmod; mov r0, r2; mov r1, r3; pop {r4, pc}

; expect: refuted value
define i64 @quotient_for_the_remainder(i64 %x, i64 %y) {
  %r = urem i64 %x, %y
  ret i64 %r
}
;| .type quotient_for_the_remainder, %function; b __aeabi_uldivmod

; expect: proved
define void @fill_takes_its_byte_last(ptr %p, i32 %n) {
  call void @llvm.memset.p0.i32(ptr %p, i8 5, i32 %n, i1 false)
  ret void
}
;| .type fill_takes_its_byte_last, %function; movs r2, #5; b __aeabi_memset

; expect: unknown not aligned
define void @fill_of_words_at_any_address(ptr %p, i32 %n) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 false)
  ret void
}
;| .type fill_of_words_at_any_address, %function; b __aeabi_memclr4

; expect: refuted value
define ptr @fill_returns_nothing(ptr %p, i32 %n) {
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 false)
  ret ptr %p
}
;| .type fill_returns_nothing, %function; b __aeabi_memclr

; expect: proved
define void @shift_that_may_be_too_long_before_a_loop(i32 %x, i32 %y) {
entry:
  %first = ashr i32 %x, %y
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %next = call i32 @f(i32 %i)
  %done = icmp eq i32 %next, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}
;| .type shift_that_may_be_too_long_before_a_loop, %function; push {r4, lr}; asrs r0, r1; 1: bl f; cmp r0, #0; bne 1b; pop {r4, pc}

; expect: refuted value
define i32 @shift_reads_a_whole_byte(i32 %x, i32 %y) {
  %amount = and i32 %y, 31
  %r = shl i32 %x, %amount
  ret i32 %r
}
;| .type shift_reads_a_whole_byte, %function; lsls r0, r1; bx lr

; expect: proved
define void @thread_pointer_keeps_arguments(i32 %x) {
  store i32 %x, ptr @local
  ret void
}
;| .type thread_pointer_keeps_arguments, %function; push {r4, lr}; mov r1, r0; bl __aeabi_read_tp; ldr r2, 1f
;| str r1, [r0, r2]; pop {r4, pc}; .p2align 2; 1: .word local(TPOFF)

; expect: refuted
define void @thread_pointer_does_not_keep_ip(i32 %x) {
  store i32 %x, ptr @local
  ret void
}
;| .type thread_pointer_does_not_keep_ip, %function; push {r4, lr}; mov ip, r0; bl __aeabi_read_tp; ldr r2, 1f
;| str ip, [r0, r2]; pop {r4, pc}; .p2align 2; 1: .word local(TPOFF)
