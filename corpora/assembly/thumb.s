@ Each directive, spelling and relocation that only Thumb's assembler has.
	.syntax unified
	.cpu cortex-m3
	.eabi_attribute 14, 0
	.text
	.code 16
	.globl _start, other
	.align 2
	.thumb_func
_start:
	.fnstart
	.save {r4-r7, lr}
	push {r4-r7, lr}
	.pad #8
	sub sp, #8
	PUSH {R8}
	pop {sb}
	stmfd sp!, {r4, fp}
	ldmfd sp!, {sl, ip}
	stmia r0!, {r1, r2}
	ldmia r0, {r0, r1}
	ldmea r0, {r1, r2}
	negs r0, r1
	neg r8, r1
	mov r13, r14
	mov r0, r1, lsl #3
	movs r0, r0, asr r1
	mov r0, r1, rrx
	add r0, r1, r2, lsl #0
	add r0, r1, lsl #2
	lsls r0, #3
	muls r0, r1
	sxtb r0, r1, ror #0

@ An immediate that only another instruction can hold.
	add r0, r1, #4095
	sub r0, #257
	mov r0, #0x1234
	mov r0, #-2
	and r0, r1, #0xffffff00
	orr r0, r1, #-256
	adc r0, r1, #-2
	cmp r0, #-2
	add r0, r1, #-4095
	movw r0, #:lower16:0x12345678
	movt r0, #:upper16:0x12345678

@ Symbols.
	movw r0, :lower16:table
	movt r0, :upper16:table
	movw r1, #:lower16:(table-4)
	movt r1, #:upper16:(table-4)
	movw r2, :lower16:other
	bl other
	bl local
	bne.w other
	itte cs
	addcs r0, #1
	addscs r0, r0, #1
	bcc.w other

@ Labels, near and far, at both alignments.
	cbz r0, 1f
	ldr r0, .Lnumber
	ldr r1, .Lnumber
	ldr.w r1, .Lnumber
	ldr r8, .Lnumber
	ldrb r0, .Lnumber+1
	adr r0, .Lnumber
	adr.w r0, 1f
	adr.w r0, local
1:	beq 1b
	bal.n 1b
	b.w 1b
	bgt .Lfar
	b .Lfar
	tbb [pc, r0]
	.byte 1, 2
	.inst.n 0xbf00
	.inst.w 0xf3af8000
	trap
	.p2align 2
.Lnumber:
	.word 0x12345678
	.long other, table+8, counter(TPOFF)+4
	.hword 1, 2
	.zero 2100
.Lfar:
	ldr r0, .Lnumber
	adr.w r0, .Lnumber
	pop {r4-r7, pc}
	.cantunwind
	.fnend

	.type local, %function
local:
	bx lr
	.type other, %function
other:
	b _start

	.data
table:
	.word local, other, .Lfar

	.section .tbss, "awT", %nobits
	.zero 4
counter:
	.zero 8
