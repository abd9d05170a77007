# A Linux program that reads a buffer from standard input, calls `lockstep.driver` with it, and writes it back.
	.globl _start, memcpy, memmove, memset, lockstep.missing
_start:
	xor %edi, %edi
	mov $buffer, %esi
	mov $65536, %edx
	xor %eax, %eax
	syscall
	mov %eax, length
	mov $buffer, %edi
	call lockstep.driver
	mov $1, %edi
	mov $buffer, %esi
	mov length, %edx
	mov $1, %eax
	syscall
	xor %edi, %edi
exit:
	mov $60, %eax
	syscall
lockstep.missing:
	mov $3, %edi
	jmp exit

memcpy:
memmove:
	mov %rdi, %rax
	mov %rdx, %rcx
	cmp %rsi, %rdi
	jbe 1f
	lea -1(%rdi,%rdx), %rdi
	lea -1(%rsi,%rdx), %rsi
	std
1:	rep movsb
	cld
	ret

memset:
	mov %rdi, %r8
	mov %esi, %eax
	mov %rdx, %rcx
	rep stosb
	mov %r8, %rax
	ret

	.bss
	.p2align 4
buffer:
	.zero 65536
length:
	.zero 4
