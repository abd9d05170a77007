# A Linux program that reads a buffer from standard input, calls `lockstep.driver` with it, and writes it back.
	.globl _start, memcpy, memmove, memset, lockstep.missing
_start:
	aghi %r15, -160
	lghi %r2, 0
	larl %r3, buffer
	lgfi %r4, 65536
	svc 3
	stgrl %r2, length
	larl %r2, buffer
	brasl %r14, lockstep.driver
	lghi %r2, 1
	larl %r3, buffer
	lgrl %r4, length
	svc 4
	lghi %r2, 0
	svc 1
lockstep.missing:
	lghi %r2, 3
	svc 1

memcpy:
memmove:
	lghi %r1, 0
	lghi %r5, 1
	cgibe %r4, 0, 0(%r14)
	clgrjle %r2, %r3, 1f
	lay %r1, -1(%r4)
	lghi %r5, -1
1:	ic %r0, 0(%r1,%r3)
	stc %r0, 0(%r1,%r2)
	agr %r1, %r5
	brctg %r4, 1b
	br %r14

memset:
	cgibe %r4, 0, 0(%r14)
1:	stcy %r3, -1(%r4,%r2)
	brctg %r4, 1b
	br %r14

	.bss
	.p2align 4
buffer:
	.zero 65536
length:
	.zero 8
