// The spellings, relocations and directives of AArch64 that its disassembler does not print.
	.arch armv8-a
	.text
	.align 2
	.globl _start, variable, other
_start:
	MOV X0, FP
	mov lr, sp
	mov wsp, w1
	mov w0, -1
	mov w0, #0xffff0000
	mov w0, #0xfffffffe
	mov x0, #0xfffffffe
	mov x0, #-0x10001
	mov x0, 0x5555555555555555
	mov sp, #1
	movk x0, 0x1234, lsl 48
	add x0, x1, #-16
	subs w0, w1, -1
	cmp x0, #-4096
	cmn w0, #1, lsl #12
	add sp, sp, #8192
	add sp, sp, x1
	sub x0, sp, x1, lsl #2
	cmp wsp, w1
	add x0, x1, w2, sxtw 2
	and w0, w1, #-256
	bic x0, x1, #7
	orn w0, w1, #1
	bics w0, w1, #0xff
	lslv x0, x1, x2
	rorv w0, w1, w2
	ror w0, w1, 5
	uxtb w0, w1
	uxth x0, w1
	uxtw x0, w1
	sxtb x0, w1
	csel x0, x1, x2, cs
	cinc w0, w1, CC
	ldr x0, [x1, -8]
	strh w0, [x1, 3]
	ldr x0, [x1, x2, lsl 0]
	ldrb w0, [x1, w2, uxtw]
	stp x29, x30, [sp, -16]!
	ldp x29, x30, [sp], 16
	mov v0.16b, v1.16b
	mov v0.d[1], x2
	mov w0, v1.s[3]
	movi v0.4s, 0
	bti c
	bti
1:	beq 1b
	b.hs 1f
	tbnz x0, 3, 1f
	cbz w0, other
	tbz x0, #40, other
	b.lt other
1:	adr x0, 1b
	adr x0, variable
	ldr x0, literal
	ldr w0, variable+4
	adrp x0, variable+8
	add x0, x0, :lo12:variable+8
	add x0, x0, #:lo12:local
	ldrb w0, [x0, :lo12:variable+1]
	strh w0, [x0, :lo12:variable+2]
	ldrsw x0, [x0, #:lo12:variable+4]
	str x0, [x0, :lo12:variable+8]
	ldr q0, [x0, :lo12:variable]
	adrp x0, :got:variable
	ldr x0, [x0, :got_lo12:variable]
	movz x0, #:abs_g0_nc:variable
	movk x0, #:abs_g1_nc:variable
	movk x0, #:abs_g2_nc:variable
	movk x0, #:abs_g3:variable
	mrs x1, TPIDR_EL0
	add x0, x1, :tprel_hi12:per_thread
	add x0, x1, #:tprel_hi12:per_thread, lsl #12
	add x0, x0, :tprel_lo12_nc:per_thread
	adrp x0, :gottprel:per_thread
	ldr x0, [x0, :gottprel_lo12:per_thread]
	bl other
	b other
	.p2align 4
other:
	ret x1
literal:
	.inst 0xd503201f, 0xd503201f

	.data
	.align 4
variable:
	.xword other+4, 1
local:
	.word variable, 2
	.hword 3

	.section .tbss,"awT",@nobits
	.zero 5000
per_thread:
	.zero 4
