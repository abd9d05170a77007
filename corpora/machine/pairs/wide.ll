; target: riscv32
; Values of two registers, and wider ones, which are passed by reference.

declare i128 @wide(i128)

; expect: proved
define i64 @carry(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}
;| add a0, a0, a2; sltu a2, a0, a2; add a1, a1, a3; add a1, a1, a2; ret

; expect: refuted value
define i64 @no_carry(i64 %a, i64 %b) {
  %r = add i64 %a, %b
  ret i64 %r
}
;| add a0, a0, a2; add a1, a1, a3; ret

; expect: proved
define i64 @split_between_register_and_stack(i32, i32, i32, i32, i32, i32, i32, i64 %x) {
  ret i64 %x
}
;| mv a0, a7; lw a1, 0(sp); ret

; expect: proved
define i32 @by_reference(i128 %x) {
  %high = lshr i128 %x, 96
  %r = trunc i128 %high to i32
  ret i32 %r
}
;| lw a0, 12(a0); ret

; expect: proved
define i128 @passed_on(i128 %x) {
  %r = call i128 @wide(i128 %x)
  ret i128 %r
}
;| tail wide

; expect: refuted value
define i32 @callee_owns_the_copy(i128 %x) {
  call i128 @wide(i128 %x)
  %r = trunc i128 %x to i32
  ret i32 %r
}
;| addi sp, sp, -32; sw ra, 28(sp); sw a0, 24(sp); mv a1, a0; mv a0, sp; call wide
;| lw a0, 24(sp); lw a0, 0(a0); lw ra, 28(sp); addi sp, sp, 32; ret

; expect: proved
define ptr @any_offset_links() {
  ret ptr getelementptr (i8, ptr @wide, i32 2000000000)
}
;| lui a0, %hi(wide+2000000000); addi a0, a0, %lo(wide+2000000000); ret

; expect: refuted overlap
define void @result_overlaps_the_copy(i128 %x) {
  call i128 @wide(i128 %x)
  ret void
}
;| mv a1, a0; tail wide

; expect: proved
define i64 @product(i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}
;| mulhu t0, a0, a2; mul a3, a0, a3; mul a1, a1, a2; add a1, a1, a3; add a1, a1, t0; mul a0, a0, a2; ret

; expect: refuted value
define i64 @product_lacks_a_term(i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  ret i64 %r
}
;| mulhu t0, a0, a2; mul a1, a1, a2; add a1, a1, t0; mul a0, a0, a2; ret
