# A Linux program that reads a buffer from standard input, calls `lockstep.driver` with it, and writes it back.
	.globl _start, memcpy, memmove, memset, lockstep.missing
_start:
	li a0, 0
	lla a1, buffer
	li a2, 65536
	li a7, 63
	ecall
	sw a0, length, t0
	lla a0, buffer
	call lockstep.driver
	li a0, 1
	lla a1, buffer
	lw a2, length
	li a7, 64
	ecall
	li a0, 0
exit:
	li a7, 93
	ecall
lockstep.missing:
	li a0, 3
	j exit

memcpy:
memmove:
	li t0, 0
	li t1, 1
	bleu a0, a1, 1f
	addi t0, a2, -1
	li t1, -1
1:	beqz a2, 2f
	add t2, a1, t0
	lbu t3, 0(t2)
	add t2, a0, t0
	sb t3, 0(t2)
	add t0, t0, t1
	addi a2, a2, -1
	j 1b
2:	ret

memset:
	beqz a2, 2b
	addi a2, a2, -1
	add t0, a0, a2
	sb a1, 0(t0)
	j memset

	.bss
	.p2align 4
buffer:
	.zero 65536
length:
	.zero 4
