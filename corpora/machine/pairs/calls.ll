; target: riscv64
; Calls, tail calls, and the runtime library.

declare i64 @f(i64)
declare i64 @g(i64)
declare void @narrow(i8 signext)
declare i32 @unextended()
declare void @many(i64, i64, i64, i64, i64, i64, i64, i64, i64)
declare void @variadic(i64, ...)
declare void @quit(i64) noreturn
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; expect: proved
define i64 @keeps_a_value(i64 %x) {
  %y = call i64 @f(i64 %x)
  %r = add i64 %x, %y
  ret i64 %r
}
;| addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); mv s0, a0; call f; add a0, a0, s0
;| ld s0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: refuted value
define i64 @keeps_it_in_a_temporary(i64 %x) {
  %y = call i64 @f(i64 %x)
  %r = add i64 %x, %y
  ret i64 %r
}
;| addi sp, sp, -16; sd ra, 8(sp); mv t6, a0; call f; add a0, a0, t6; ld ra, 8(sp); addi sp, sp, 16; ret

; expect: refuted return address
define i64 @forgets_the_link(i64 %x) {
  %r = call i64 @f(i64 %x)
  ret i64 %r
}
;| call f; ret

; expect: refuted misaligned at a call
define i64 @misaligned_stack(i64 %x) {
  %r = call i64 @f(i64 %x)
  ret i64 %r
}
;| addi sp, sp, -8; sd ra, 0(sp); call f; ld ra, 0(sp); addi sp, sp, 8; ret

; expect: proved
define i64 @tail_call(i64 %x) {
  %r = call i64 @f(i64 %x)
  ret i64 %r
}
;| tail f

; expect: refuted call
define i64 @other_callee(i64 %x) {
  %r = call i64 @f(i64 %x)
  ret i64 %r
}
;| tail g

; expect: refuted s2 is not restored
define i64 @tail_call_with_a_changed_register(i64 %x) {
  %r = call i64 @f(i64 %x)
  ret i64 %r
}
;| mv s2, a0; tail f

; expect: refuted argument a0
define void @argument_is_not_extended(i8 %x) {
  call void @narrow(i8 %x)
  ret void
}
;| tail narrow

; expect: refuted value
define signext i32 @callee_does_not_extend() {
  %r = call i32 @unextended()
  ret i32 %r
}
;| tail unextended

; expect: proved
define void @argument_on_the_stack(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) {
  call void @many(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %a)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); sd a0, 0(sp); call many; ld ra, 8(sp); addi sp, sp, 16; ret

; expect: refuted value
define i64 @callee_owns_its_stack_arguments(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) {
  call void @many(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %a)
  ret i64 %a
}
;| addi sp, sp, -16; sd ra, 8(sp); sd a0, 0(sp); call many; ld a0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: proved
define void @two_signatures(i128 %x) {
  call void (i64, ...) @variadic(i64 1, i128 %x)
  call void (i64, ...) @variadic(i64 2, i32 7)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); mv a2, a0; mv a3, a1; li a0, 1; call variadic
;| li a0, 2; li a1, 7; ld ra, 8(sp); addi sp, sp, 16; tail variadic

; expect: refuted call
define void @variadic_pair_is_aligned(i128 %x) {
  call void (i64, ...) @variadic(i64 1, i128 %x)
  ret void
}
;| mv a2, a1; mv a1, a0; li a0, 1; tail variadic

; expect: proved
define void @indirect(ptr %p) {
  call void %p(i64 3)
  ret void
}
;| mv t1, a0; li a0, 3; jr t1

; expect: refuted call
define void @indirect_with_an_offset(ptr %p) {
  call void %p(i64 3)
  ret void
}
;| mv t1, a0; li a0, 3; jalr zero, 2(t1)

; expect: refuted call
define void @last_call_counts() {
  call void @quit(i64 1)
  unreachable
}
;| li a0, 0; call quit

; expect: proved
define i128 @helper(i128 %a, i128 %b) {
  %r = sdiv i128 %a, %b
  ret i128 %r
}
;| tail __divti3

; expect: refuted value
define i64 @other_helper(i64 %a, i64 %b) {
  %r = sdiv i64 %a, %b
  ret i64 %r
}
;| tail __udivdi3

; expect: refuted for which it is undefined
define i64 @helper_may_trap(i64 %a, i64 %b) {
  %is_zero = icmp eq i64 %b, 0
  br i1 %is_zero, label %none, label %some
none:
  ret i64 -1
some:
  %r = udiv i64 %a, %b
  ret i64 %r
}
;| tail __udivdi3

; expect: unsupported does not declare
define i64 @unknown_helper(i64 %a) {
  ret i64 %a
}
;| tail __mystery

; expect: proved
define void @copies(ptr %to, ptr %from, i64 %len) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %len, i1 false)
  ret void
}
;| tail memcpy

; expect: refuted undefined behaviour
define void @copies_too_much(ptr %to, ptr %from, i64 %len) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %len, i1 false)
  ret void
}
;| addi a2, a2, 1; tail memcpy

; expect: proved
define i64 @outlined(i64 %x) {
  %r = add i64 %x, 3
  ret i64 %r
}
;| addi a0, a0, 1; tail shared_end; .size outlined, .-outlined
;| shared_end: addi a0, a0, 2; ret; .size shared_end, .-shared_end

declare void @take_list(ptr)

; expect: proved
define void @saves_its_variadic_registers(i64, i64, i64, i64, i64, i64, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  call void @take_list(ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}
;| addi sp, sp, -32; sd a6, 16(sp); sd a7, 24(sp); sd ra, 8(sp); addi t0, sp, 16; sd t0, 0(sp); mv a0, sp
;| call take_list; ld ra, 8(sp); addi sp, sp, 32; ret

; expect: unknown may differ
define void @saves_them_apart_from_the_stack_arguments(i64, i64, i64, i64, i64, i64, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  call void @take_list(ptr %list)
  ret void
}
;| addi sp, sp, -32; sd a6, 8(sp); sd a7, 16(sp); sd ra, 24(sp); addi t0, sp, 8; sd t0, 0(sp); mv a0, sp
;| call take_list; ld ra, 24(sp); addi sp, sp, 32; ret
