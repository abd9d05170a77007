# Each kind of operand, each relocation and each directive that is particular to this target.
	.text
	.globl _start, callee
_start:
	stmg %r6,%r15,48(%r15)
	la 1, 2*(3+4)(2,3)
	la %r1, (4095)
	lay %r1, -8(,%r2)
	lg %r1, 8(%r2,0)
	mvc 1(255,%r2), 0(%r2)
	xc 16(8), 24
	larl %r1, word+2
	lgrl %r1, word@GOT
	larl %r1, word@GOTENT
	brasl %r14, callee@PLT
	bras %r14, callee
	jgne callee
1:	jz 1b; jnz 1f; jm 1b; jnm 1b; jp 1b; jnp 1b
1:	crjne %r1, %r2, 1b; crjnh %r1, %r2, 1b; clijnle %r1, 255, 1b; cgijnl %r1, -128, 1b
	crjnlh %r1, %r2, 1b; crjnhe %r1, %r2, 1b
	brc 8, 6
	j .+2
	b 4(%r14)
	bnor %r14
	nop 0
	nopr %r7
	.align 16
callee:
	.machine push
	.machine arch13
	selgrnhe %r1, %r2, %r3
	popcnt %r1, %r2, 8
	.machine pop
	br %r14

	.data
word:	.quad callee, word+8
	.long 0x01020304
	.word 0x0506
