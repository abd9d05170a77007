# Runs each case on its own record, and prints the record afterwards. See `behaviour.rs` for the layout.
	.globl _start
	.set VECTORS, 128
	.set FLAGS, 384
	.set OUTCOME, 392
_start:
	mov $158, %eax		# arch_prctl
	mov $0x1002, %edi
	mov $FS_BASE, %esi
	syscall
	mov $158, %eax
	mov $0x1001, %edi
	mov $GS_BASE, %esi
	syscall
	mov $131, %eax		# sigaltstack
	mov $other_stack, %edi
	xor %esi, %esi
	syscall
	.irp signal, 4, 5, 8, 11
	mov $13, %eax		# rt_sigaction
	mov $\signal, %edi
	mov $action, %esi
	xor %edx, %edx
	mov $8, %r10d
	syscall
	.endr
	jmp cases

load:
	mov cursor, %rsi
	mov $record, %edi
	mov $RECORD_LEN, %ecx
	rep movsb
	mov %rsi, cursor
	mov $record + FLAGS, %esp
	popf
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movups record + VECTORS + 16 * \n, %xmm\n
	.endr
	.set at, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	mov record + at, %\name
	.set at, at + 8
	.endr
	jmp *instruction

fault:
	movb $2, record + OUTCOME
save:
	.set at, 0
	.irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	mov %\name, record + at
	.set at, at + 8
	.endr
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movups %xmm\n, record + VECTORS + 16 * \n
	.endr
	mov $record + FLAGS + 8, %esp
	pushf
	mov $1, %eax		# write
	mov $1, %edi
	mov $record, %esi
	mov $RECORD_LEN, %edx
	syscall
	mov instruction, %rax
	add $32, %rax
	jmp *%rax

# A case takes 64 bytes, and its instruction starts halfway. A jump goes to the end of the marker that follows it.
	.macro case bytes:vararg
	movq $1f, instruction
	jmp load
	.balign 32
1:	.byte \bytes
	movb $1, record + OUTCOME
	jmp save
	.balign 32
	.endm

	.data
record:
	.zero RECORD_LEN
instruction:
	.quad 0
cursor:
	.quad records
action:
	.quad fault, 0x4c000000, fault, 0	# SA_NODEFER, SA_ONSTACK and SA_RESTORER
other_stack:
	.quad 1f, 0, 65536
1:	.zero 65536
records:
	.incbin "records"

	.section .cases, "ax"
cases:
