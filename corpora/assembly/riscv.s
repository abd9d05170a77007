# The directives, pseudo-instructions and relocation operators of the assembler, for RV32 and RV64 alike.
	.file "riscv.c"
	.attribute 4, 16
	.equ COUNT, (3 + 4 * 2) << 1
	MASK = ~0xff & 0x7ff
	.text
	.globl _start
	.p2align 2
	.type _start,@function
_start:
	.cfi_startproc
	li a0, COUNT; li a1, MASK /* two on a line */
	li a2, 0x12345
	li a3, 'a'
	mv fp, x9
	not a0, a1
	neg a0, a1
	seqz a0, a1; snez a0, a1; sltz a0, a1; sgtz a0, a1; sgt a0, a1, a2; sgtu a0, a1, a2
	zext.b a0, a1; sext.b a0, a1; sext.h a0, a1; zext.h a0, a1
	add a0, a1, 5; sltu a0, a1, 5; sra a0, a0, 3
	lui a0, %hi(table+2052)
	addi a0, a0, %lo(table+2052)
	sw a1, %lo(table)(a0)
	lui a0, %hi(0x12345fff)
	lw a0, %lo(0x12345fff)(a0)
	lw a0, (a1)
.Lanchor:
	auipc a0, %pcrel_hi(message)
	sb a1, %pcrel_lo(.Lanchor)(a0)
	la a0, table
	lla a0, "odd name"+1
	lw a0, table
	sw a0, table+4, t0
	lui a0, %tprel_hi(counter)
	add a1, a0, tp, %tprel_add(counter)
	lw a0, %tprel_lo(counter)(a1)
1:	beqz a0, 1f; bnez a0, 1b; blez a0, 1b; bgez a0, 1b; bltz a0, 1b; bgtz a0, 1b
	bgt a0, a1, 1f; ble a0, a1, 1f; bgtu a0, a1, 1f; bleu a0, a1, 1f
1:	beqz a0, .Lmiddle
	beqz a0, .Lfar
	blt a0, a1, .Lfar
	j .Lmiddle
	j .Lfar
	.zero 300
.Lmiddle:
	.zero 4200
.Lfar:
	call helper
	call t0, helper
	tail helper
	jump helper, t2
	jal helper
	jalr a0; jalr a0, a1; jalr a0, 4(a1); jr a0; jr 8(a0)
	fence; fence rw, w
	nop
	ret
	.cfi_endproc
.Lend:
	.size _start, .Lend-_start

	.section .text.helper,"ax",@progbits
	.weak helper
	.hidden helper
helper:	unimp

	.data
table:	.word _start, table+4, .Lfar-table, .Lfar-.Lmiddle, -1
	.half 0xffff, 010
	.byte 0b101, -128
	.balign 8
	.quad 0x8000000000000001
	.space 3, 7
	.set alias, table+8
	.long alias, shared, private

	.section .rodata,"a",@progbits
message: .asciz "tab\t quote\" hash# semicolon; octal\101 hex\x42"
"odd name": .ascii "x"

	.section .tdata,"awT",@progbits
counter: .word 1
	.local private
	.comm private, 4, 4
	.comm shared, 8, 8
	.ident "example"
	.section ".note.GNU-stack","",@progbits
