@ A Linux program that reads a buffer from standard input, calls `lockstep.driver` with it, and writes it back.
	.globl _start, memcpy, memmove, memset, lockstep.missing
	.thumb_func
_start:
	movw r4, :lower16:buffer
	movt r4, :upper16:buffer
	movs r0, #0
	mov r1, r4
	mov r2, #65536
	movs r7, #3
	svc #0
	mov r5, r0
	mov r0, r4
	bl lockstep.driver
	movs r0, #1
	mov r1, r4
	mov r2, r5
	movs r7, #4
	svc #0
	movs r0, #0
exit:
	movs r7, #1
	svc #0
	.thumb_func
lockstep.missing:
	movs r0, #3
	b exit

	.thumb_func
memcpy:
	.thumb_func
memmove:
	mov r12, r0
	cmp r0, r1
	bhi 2f
1:	cbz r2, 3f
	ldrb r3, [r1], #1
	strb r3, [r12], #1
	subs r2, #1
	b 1b
2:	cbz r2, 3f
	subs r2, #1
	ldrb r3, [r1, r2]
	strb r3, [r0, r2]
	b 2b

	.thumb_func
memset:
	cbz r2, 3f
	subs r2, #1
	strb r1, [r0, r2]
	b memset
3:	bx lr

	.bss
	.p2align 4
buffer:
	.zero 65536
