// A Linux program that reads a buffer from standard input, calls `lockstep.driver` with it, and writes it back.
	.globl _start, memcpy, memmove, memset, lockstep.missing
_start:
	adrp x19, buffer
	add x19, x19, :lo12:buffer
	mov x0, #0
	mov x1, x19
	mov x2, #65536
	mov x8, #63
	svc #0
	// The driver may be wrong enough to lose any register.
	adrp x1, length
	str x0, [x1, :lo12:length]
	mov x0, x19
	bl lockstep.driver
	mov x0, #1
	adrp x1, buffer
	add x1, x1, :lo12:buffer
	adrp x2, length
	ldr x2, [x2, :lo12:length]
	mov x8, #64
	svc #0
	mov x0, #0
exit:
	mov x8, #93
	svc #0
lockstep.missing:
	mov x0, #3
	b exit

memcpy:
memmove:
	cmp x0, x1
	sub x3, x2, #1
	csel x3, xzr, x3, ls
	mov x4, #1
	cneg x4, x4, hi
1:	cbz x2, 2f
	ldrb w5, [x1, x3]
	strb w5, [x0, x3]
	add x3, x3, x4
	sub x2, x2, #1
	b 1b
2:	ret

memset:
	cbz x2, 2b
	sub x2, x2, #1
	strb w1, [x0, x2]
	b memset

	.bss
	.p2align 4
buffer:
	.zero 65536
length:
	.zero 8
