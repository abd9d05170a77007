; target: aarch64
; What AAPCS64 specifies and what it does not; flags, division, pages and jump tables.

@pair = external global [2 x i64], align 8
@optional = extern_weak global i32
declare void @g()
declare void @take_list(ptr)

; expect: proved
define zeroext i8 @extended(i8 zeroext %x) {
  ret i8 %x
}
;| ret

; expect: refuted value
define i64 @extension_ends_at_32_bits(i8 zeroext %x) {
  %r = zext i8 %x to i64
  ret i64 %r
}
;| ret

; expect: refuted value
define i32 @narrow_is_not_extended(i8 %x) {
  %r = zext i8 %x to i32
  ret i32 %r
}
;| ret

; expect: proved
define i8 @a_boolean_is_a_byte(i1 %x) {
  %r = zext i1 %x to i8
  ret i8 %r
}
;| ret

; expect: refuted value
define i16 @a_boolean_is_only_a_byte(i1 %x) {
  %r = zext i1 %x to i16
  ret i16 %r
}
;| ret

; expect: refuted value
define i1 @a_boolean_result_is_a_byte(i8 %x) {
  %r = trunc i8 %x to i1
  ret i1 %r
}
;| ret

; expect: proved
define i32 @byte_on_the_stack([8 x i64] %all, i8 signext %x) {
  %r = sext i8 %x to i32
  ret i32 %r
}
;| ldrsb w0, [sp]; ret

; expect: refuted value
define i32 @nothing_is_extended_on_the_stack([8 x i64] %all, i8 signext %x) {
  %r = sext i8 %x to i32
  ret i32 %r
}
;| ldr w0, [sp]; ret

; expect: refuted value
define i128 @a_pair_starts_at_an_even_register(i64 %a, i128 %x) {
  ret i128 %x
}
;| mov x0, x1; mov x1, x2; ret

; expect: proved
define i64 @an_array_is_not_split([7 x i64] %all, [2 x i64] %x) {
  %r = extractvalue [2 x i64] %x, 0
  ret i64 %r
}
;| ldr x0, [sp]; ret

; expect: proved
define void @sret_is_in_x8(ptr sret(i64) %p, i64 %x) {
  store i64 %x, ptr %p
  ret void
}
;| str x0, [x8]; ret

; expect: refuted
define void @d8_is_saved() {
  ret void
}
;| fmov d8, x0; ret

; expect: proved
define void @only_half_of_v8_is_saved() {
  ret void
}
;| mov v8.d[1], x0; ret

; expect: refuted
define void @the_thread_pointer_is_fixed() {
  ret void
}
;| msr tpidr_el0, x0; ret

; expect: refuted
define i64 @the_stack_is_aligned_at_each_access(i64 %x) {
  ret i64 %x
}
;| str x0, [sp, #-8]!; ldr x0, [sp], #8; ret

; expect: proved
define i64 @writeback(i64 %x) {
  ret i64 %x
}
;| stp x1, x0, [sp, #-16]!; ldp x1, x0, [sp], #16; ret

; expect: refuted value
define i32 @flags_hold_anything_on_entry() {
  ret i32 0
}
;| cset w0, eq; ret

; expect: refuted value
define i32 @a_call_changes_the_flags() {
  call void @g()
  ret i32 0
}
;| str x30, [sp, #-16]!; cmp x0, x0; bl g; cset w0, ne; ldr x30, [sp], #16; ret

; expect: refuted value
define i1 @the_sign_is_not_the_order(i32 %x, i32 %y) {
  %r = icmp slt i32 %x, %y
  ret i1 %r
}
;| cmp w0, w1; cset w0, mi; ret

; expect: refuted value
define i1 @adding_zero_never_carries(i32 %x) {
  %r = icmp uge i32 %x, 0
  ret i1 %r
}
;| cmn w0, #0; cset w0, hs; ret

; expect: proved
define i64 @remainder(i64 %x, i64 %y) {
  %r = srem i64 %x, %y
  ret i64 %r
}
;| sdiv x8, x0, x1; msub x0, x8, x1, x0; ret

; expect: refuted value
define i64 @remainder_of_the_other_quotient(i64 %x, i64 %y) {
  %r = srem i64 %x, %y
  ret i64 %r
}
;| udiv x8, x0, x1; msub x0, x8, x1, x0; ret

; expect: refuted value
define i64 @remainder_by_another_factor(i64 %x, i64 %y, i64 %z) {
  %r = urem i64 %x, %y
  ret i64 %r
}
;| udiv x8, x0, x1; msub x0, x8, x2, x0; ret

; expect: refuted value
define i64 @a_quotient_by_zero_is_zero(i64 %x, i64 %z) {
  %r = sub i64 0, %z
  ret i64 %r
}
;| udiv x8, x0, xzr; mul x0, x8, x1; ret

; expect: proved
define i64 @page_and_offset() {
  %r = load i64, ptr getelementptr (i8, ptr @pair, i64 8)
  ret i64 %r
}
;| adrp x0, pair+8; ldr x0, [x0, :lo12:pair+8]; ret

; expect: refuted
define ptr @the_offset_may_cross_a_page() {
  ret ptr getelementptr (i8, ptr @pair, i64 8)
}
;| adrp x0, pair; add x0, x0, :lo12:pair+8; ret

; expect: refuted link-range
define ptr @beyond_the_object() {
  ret ptr getelementptr (i8, ptr @pair, i64 -4096)
}
;| adrp x0, pair-4096; add x0, x0, :lo12:pair-4096; ret

; expect: refuted
define i16 @the_field_drops_low_bits() {
  %r = load i16, ptr getelementptr (i8, ptr @pair, i64 1), align 1
  ret i16 %r
}
;| adrp x0, pair+1; ldrh w0, [x0, :lo12:pair+1]; ret

; expect: proved
define i32 @table_of_distances(i64 %x) {
  switch i64 %x, label %other [ i64 0, label %zero  i64 1, label %one  i64 2, label %zero ]
zero:
  ret i32 5
one:
  ret i32 6
other:
  ret i32 7
}
;| cmp x0, #2; b.hi 3f; adrp x1, .Ltable_of_distances; add x1, x1, :lo12:.Ltable_of_distances
;| ldrb w1, [x1, x0]; adr x2, 1f; add x2, x2, w1, sxtb #2; br x2
;| 1: mov w0, #5; ret; mov w0, #6; ret; 3: mov w0, #7; ret
;| .section .rodata; .Ltable_of_distances: .byte 0, 2, 0

; expect: refuted value
define i32 @wrong_distance(i64 %x) {
  switch i64 %x, label %other [ i64 0, label %zero  i64 1, label %one  i64 2, label %zero ]
zero:
  ret i32 5
one:
  ret i32 6
other:
  ret i32 7
}
;| cmp x0, #2; b.hi 3f; adrp x1, .Lwrong_distance; add x1, x1, :lo12:.Lwrong_distance
;| ldrb w1, [x1, x0]; adr x2, 1f; add x2, x2, w1, sxtb #2; br x2
;| 1: mov w0, #5; ret; mov w0, #6; ret; 3: mov w0, #7; ret
;| .section .rodata; .Lwrong_distance: .byte 0, 2, 2

; expect: unknown
define i32 @past_the_table(i64 %x) {
  switch i64 %x, label %other [ i64 0, label %zero  i64 1, label %one  i64 2, label %zero ]
zero:
  ret i32 5
one:
  ret i32 6
other:
  ret i32 7
}
;| cmp x0, #3; b.hi 3f; adrp x1, .Lpast_the_table; add x1, x1, :lo12:.Lpast_the_table
;| ldrb w1, [x1, x0]; adr x2, 1f; add x2, x2, w1, sxtb #2; br x2
;| 1: mov w0, #5; ret; mov w0, #6; ret; 3: mov w0, #7; ret
;| .section .rodata; .Lpast_the_table: .byte 0, 2, 0

; expect: proved
define void @va_list_is_a_structure([7 x i64] %named, ...) {
  %list = alloca [4 x i64], align 8
  call void @llvm.va_start(ptr %list)
  call void @take_list(ptr %list)
  ret void
}
;| sub sp, sp, #192; str x30, [sp, #176]; stp q0, q1, [sp]; stp q2, q3, [sp, #32]; stp q4, q5, [sp, #64]; stp q6, q7, [sp, #96]
;| str x7, [sp, #136]; add x8, sp, #192; add x9, sp, #144; stp x8, x9, [sp, #144]; add x8, sp, #128
;| mov x9, #-8; movk x9, #0xff80, lsl #32; stp x8, x9, [sp, #160]; add x0, sp, #144; bl take_list
;| ldr x30, [sp, #176]; add sp, sp, #192; ret

; expect: unknown
define void @a_vector_is_not_saved([7 x i64] %named, ...) {
  %list = alloca [4 x i64], align 8
  call void @llvm.va_start(ptr %list)
  call void @take_list(ptr %list)
  ret void
}
;| sub sp, sp, #192; str x30, [sp, #176]; stp q0, q1, [sp]; stp q2, q3, [sp, #32]; stp q4, q5, [sp, #64]; stp q6, q6, [sp, #96]
;| str x7, [sp, #136]; add x8, sp, #192; add x9, sp, #144; stp x8, x9, [sp, #144]; add x8, sp, #128
;| mov x9, #-8; movk x9, #0xff80, lsl #32; stp x8, x9, [sp, #160]; add x0, sp, #144; bl take_list
;| ldr x30, [sp, #176]; add sp, sp, #192; ret

; expect: unknown
define void @a_wrong_count_of_registers([7 x i64] %named, ...) {
  %list = alloca [4 x i64], align 8
  call void @llvm.va_start(ptr %list)
  call void @take_list(ptr %list)
  ret void
}
;| sub sp, sp, #192; str x30, [sp, #176]; stp q0, q1, [sp]; stp q2, q3, [sp, #32]; stp q4, q5, [sp, #64]; stp q6, q7, [sp, #96]
;| str x7, [sp, #136]; add x8, sp, #192; add x9, sp, #144; stp x8, x9, [sp, #144]; add x8, sp, #128
;| mov x9, #-16; movk x9, #0xff80, lsl #32; stp x8, x9, [sp, #160]; add x0, sp, #144; bl take_list
;| ldr x30, [sp, #176]; add sp, sp, #192; ret

; expect: proved
@first = global i64 0, align 8
@second = global [2 x i64] zeroinitializer, align 8
@replaceable = weak global i64 0, align 8
;| .bss; .p2align 3; .globl first, second; .weak replaceable; .Lanchor: first: .zero 8; .size first, 8
;| second: .zero 16; .size second, 16; replaceable: .zero 8; .size replaceable, 8

; expect: proved
define i64 @from_a_section_anchor() {
  %r = load i64, ptr @second
  ret i64 %r
}
;| adrp x0, .Lanchor; add x0, x0, :lo12:.Lanchor; ldr x0, [x0, #8]; ret

; expect: refuted
define i64 @at_the_wrong_distance_from_an_anchor() {
  %r = load i64, ptr @second
  ret i64 %r
}
;| adrp x0, .Lanchor; add x0, x0, :lo12:.Lanchor; ldr x0, [x0, #16]; ret

; expect: refuted
define i64 @an_anchor_says_nothing_of_a_weak_variable() {
  %r = load i64, ptr @replaceable
  ret i64 %r
}
;| adrp x0, .Lanchor; add x0, x0, :lo12:.Lanchor; ldr x0, [x0, #24]; ret

; expect: unsupported weak symbol
define ptr @a_page_is_never_null() {
  ret ptr @optional
}
;| .weak optional; adrp x0, optional; add x0, x0, :lo12:optional; ret

; expect: proved
define i32 @an_odd_width_is_extended_on_the_stack([8 x i64] %all, i24 signext %x) {
  %r = sext i24 %x to i32
  ret i32 %r
}
;| ldr w0, [sp]; ret
