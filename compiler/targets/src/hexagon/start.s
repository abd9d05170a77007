// A Linux program that reads a buffer from standard input, calls `lockstep.driver` with it, and writes it back.
	.globl _start, memcpy, memmove, memset, lockstep.missing
_start:
	{ r0 = #0; r1 = ##buffer }
	{ r2 = ##65536; r6 = #63 }
	trap0(#1)
	memw(##length) = r0
	{ r0 = ##buffer; call lockstep.driver }
	{ r0 = #1; r1 = ##buffer }
	{ r2 = memw(##length); r6 = #64 }
	trap0(#1)
	r0 = #0
exit:
	r6 = #93
	trap0(#1)
lockstep.missing:
	{ r0 = #3; jump exit }

memcpy:
memmove:
	{ p0 = cmp.gtu(r0,r1); r3 = add(r2,#-1) }
	{ r3 = mux(p0,r3,#0); r4 = mux(p0,#-1,#1) }
.Lmove:
	{ p0 = cmp.eq(r2,#0); if (p0.new) jumpr:nt r31 }
	{ r5 = memb(r1+r3<<#0); r2 = add(r2,#-1) }
	{ memb(r0+r3<<#0) = r5; r3 = add(r3,r4); jump .Lmove }

memset:
	{ p0 = cmp.eq(r2,#0); r2 = add(r2,#-1); if (p0.new) jumpr:nt r31 }
	{ memb(r0+r2<<#0) = r1; jump memset }

	.bss
	.p2align 4
buffer:
	.zero 65536
length:
	.zero 4
