; target: x86_64
; Flags, partial registers, the red zone, the return address on the stack, and relocations inside instructions.

@word = dso_local global i64 0
@other = dso_local global i64 0
@array = dso_local global [16 x i32] zeroinitializer
@mine = dso_local thread_local(localexec) global i64 0
declare i64 @f(i64)
declare void @use(ptr)
declare void @variadic(i64, ...)
declare void @wide(i64, i64, i64, i64, i64, i128, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; expect: proved
define i32 @at_most(i32 %a, i32 %b) {
  %c = icmp sle i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
;| xor %eax, %eax; cmp %esi, %edi; setle %al; ret

; expect: refuted value
define i32 @at_most_unsigned(i32 %a, i32 %b) {
  %c = icmp sle i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
;| xor %eax, %eax; cmp %esi, %edi; setbe %al; ret

; expect: refuted value
define i32 @keeps_upper_bytes(i32 %a, i32 %b) {
  %c = icmp sle i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
;| cmp %esi, %edi; setle %al; ret

; expect: refuted value
define i32 @compares_unspecified_bits(i32 %a, i32 %b) {
  %c = icmp sle i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
;| xor %eax, %eax; cmp %rsi, %rdi; setle %al; ret

; expect: refuted value
define i32 @clears_after_comparing(i32 %a, i32 %b) {
  %c = icmp sle i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
;| cmp %esi, %edi; xor %eax, %eax; setle %al; ret

; expect: refuted value
define i32 @mixes_two_comparisons(i32 %a, i32 %b) {
  %c = icmp sle i32 %a, %b
  %r = zext i1 %c to i32
  ret i32 %r
}
;| xor %eax, %eax; cmp %esi, %edi; setl %al; cmp %edx, %edi; sete %cl; or %cl, %al; ret

; expect: proved
define i1 @inc_keeps_the_carry(i64 %a, i64 %b) {
  %r = icmp ult i64 %a, %b
  ret i1 %r
}
;| cmp %rsi, %rdi; inc %rdx; setb %al; ret

; expect: proved
define i1 @shift_by_zero_keeps_it(i64 %a, i64 %b) {
  %r = icmp ult i64 %a, %b
  ret i1 %r
}
;| xor %ecx, %ecx; cmp %rsi, %rdi; shl %cl, %rdx; setb %al; ret

; expect: refuted value
define i1 @shift_may_change_it(i64 %a, i64 %b) {
  %r = icmp ult i64 %a, %b
  ret i1 %r
}
;| cmp %rsi, %rdi; shl %cl, %rdx; setb %al; ret

; expect: refuted value
define i1 @reads_an_undefined_flag(i64 %a, i64 %b) {
  %p = mul i64 %a, 3
  %r = icmp eq i64 %p, 0
  ret i1 %r
}
;| imul $3, %rdi, %rdi; sete %al; ret

; expect: refuted value
define i1 @keeps_flags_over_a_call(i64 %a) {
  call i64 @f(i64 %a)
  %r = icmp eq i64 %a, 0
  ret i1 %r
}
;| push %rax; test %rdi, %rdi; call f; sete %al; pop %rcx; ret

; expect: proved
define i16 @high_byte(i16 %a) {
  %r = call i16 @llvm.bswap.i16(i16 %a)
  ret i16 %r
}
;| mov %edi, %eax; xchg %ah, %al; ret

; expect: refuted value
define i64 @clears_the_upper_half(i64 %a) {
  ret i64 %a
}
;| mov %rdi, %rax; cmovne %eax, %eax; ret

; expect: proved
define i64 @red_zone(i64 %a) {
  ret i64 %a
}
;| mov %rdi, -128(%rsp); mov -128(%rsp), %rax; ret

; expect: unknown below the stack pointer
define i64 @below_the_red_zone(i64 %a) {
  ret i64 %a
}
;| mov %rdi, -136(%rsp); mov -136(%rsp), %rax; ret

; expect: refuted return address
define i64 @overwrites_the_return_address(i64 %a) {
  ret i64 %a
}
;| mov %rdi, %rax; movb $0, 7(%rsp); ret

; expect: proved
define i64 @across_two_words(i64 %a) {
  ret i64 %a
}
;| mov %rdi, -13(%rsp); mov -13(%rsp), %rax; ret

; expect: refuted value
define i64 @across_and_overwritten(i64 %a) {
  ret i64 %a
}
;| mov %rdi, -13(%rsp); movb $0, -6(%rsp); mov -13(%rsp), %rax; ret

; expect: refuted
define i64 @forgets_to_pop(i64 %a) {
  ret i64 %a
}
;| push %rbx; mov %rdi, %rax; ret

; expect: refuted rbx is not restored
define i64 @changes_rbx(i64 %a) {
  ret i64 %a
}
;| mov %rdi, %rax; mov %al, %bl; ret

; expect: unsupported without a model
define i64 @has_a_lock(i64 %a) {
  ret i64 %a
}
;| lock incq -8(%rsp); mov %rdi, %rax; ret

; expect: proved
define i64 @saves_it(i64 %a) {
  call i64 @f(i64 %a)
  ret i64 %a
}
;| push %rdi; call f; pop %rax; ret

; expect: refuted value
define i64 @red_zone_over_a_call(i64 %a) {
  call i64 @f(i64 %a)
  ret i64 %a
}
;| push %rax; mov %rdi, -16(%rsp); call f; mov -16(%rsp), %rax; pop %rcx; ret

; expect: refuted misaligned
define i64 @misaligned_call(i64 %a) {
  call i64 @f(i64 %a)
  ret i64 %a
}
;| push %rdi; push %rdi; call f; pop %rax; pop %rax; ret

; expect: refuted value
define i64 @sse_over_a_call(i64 %a) {
  call i64 @f(i64 %a)
  ret i64 %a
}
;| push %rax; movq %rdi, %xmm7; call f; movq %xmm7, %rax; pop %rcx; ret

; expect: proved
define void @object_in_the_frame() {
  %o = alloca i64
  store i64 1, ptr %o
  call void @use(ptr %o)
  ret void
}
;| push $1; mov %rsp, %rdi; call use; pop %rax; ret

; expect: unknown
define void @object_in_the_red_zone() {
  %o = alloca i64
  store i64 1, ptr %o
  call void @use(ptr %o)
  ret void
}
;| push %rax; movq $1, -16(%rsp); lea -16(%rsp), %rdi; call use; pop %rax; ret

; expect: proved
define i64 @tail_call(i64 %a) {
  %r = tail call i64 @f(i64 %a)
  ret i64 %r
}
;| jmp *f@GOTPCREL(%rip)

; expect: refuted
define i64 @tail_call_with_a_frame(i64 %a) {
  %r = tail call i64 @f(i64 %a)
  ret i64 %r
}
;| push %rax; jmp f

; expect: proved
define void @counts_vectors(i64 %a) {
  tail call void (i64, ...) @variadic(i64 %a)
  ret void
}
;| xor %eax, %eax; jmp variadic

; expect: refuted vector registers
define void @does_not_count_vectors(i64 %a) {
  tail call void (i64, ...) @variadic(i64 %a)
  ret void
}
;| jmp variadic

; expect: proved
define void @wide_is_not_split(i64 %a) {
  call void @wide(i64 0, i64 0, i64 0, i64 0, i64 0, i128 1, i64 %a)
  ret void
}
;| mov %rdi, %r9; xor %edi, %edi; xor %esi, %esi; xor %edx, %edx; xor %ecx, %ecx; xor %r8d, %r8d
;| push %rax; push $0; push $1; call wide; add $24, %rsp; ret

; expect: proved
define void @returns_the_address(ptr sret(i64) %out) {
  store i64 0, ptr %out
  ret void
}
;| mov %rdi, %rax; movq $0, (%rdi); ret

; expect: refuted address of the result
define void @forgets_the_address(ptr sret(i64) %out) {
  store i64 0, ptr %out
  ret void
}
;| movq $0, (%rdi); ret

; expect: proved
define i64 @extended_to_32_bits(i8 zeroext %a) {
  %r = zext i8 %a to i64
  ret i64 %r
}
;| mov %edi, %eax; ret

; expect: refuted value
define i64 @not_to_64(i8 zeroext %a) {
  %r = zext i8 %a to i64
  ret i64 %r
}
;| mov %rdi, %rax; ret

; expect: proved
define i32 @divides(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}
;| mov %edi, %eax; cltd; idiv %esi; ret

; expect: refuted
define i32 @divides_with_junk(i32 %a, i32 %b) {
  %r = sdiv i32 %a, %b
  ret i32 %r
}
;| mov %edi, %eax; idiv %esi; ret

; expect: refuted division by zero
define i32 @divides_in_vain(i32 %a, i32 %b) {
  ret i32 %a
}
;| mov %edi, %eax; xor %edx, %edx; div %esi; mov %edi, %eax; ret

; expect: proved
define i64 @divides_short_numbers_quickly(i64 %a, i64 %b) {
  %r = sdiv i64 %a, %b
  ret i64 %r
}
;| mov %rdi, %rax; mov %rdi, %rcx; or %rsi, %rcx; shr $32, %rcx; je 1f; cqto; idiv %rsi; ret
;| 1: xor %edx, %edx; div %esi; ret

; expect: refuted
define i64 @tests_only_the_dividend(i64 %a, i64 %b) {
  %r = sdiv i64 %a, %b
  ret i64 %r
}
;| mov %rdi, %rax; mov %rdi, %rcx; shr $32, %rcx; je 1f; cqto; idiv %rsi; ret
;| 1: xor %edx, %edx; div %esi; ret

; expect: proved
define void @copies_by_sse(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}
;| movups (%rsi), %xmm0; movups %xmm0, (%rdi); ret

; expect: refuted aligned
define void @copies_as_if_aligned(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}
;| movaps (%rsi), %xmm0; movups %xmm0, (%rdi); ret

; expect: refuted
define void @copies_half(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}
;| movsd (%rsi), %xmm0; movups %xmm0, (%rdi); ret

; expect: unknown reads what it has written
define void @moves_forward_only(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret void
}
;| mov %rdx, %rcx; rep movsb; ret

; expect: proved
define void @fills(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 800, i1 false)
  ret void
}
;| xor %eax, %eax; mov $100, %ecx; rep stosq; ret

; expect: unknown bytes that differ
define void @fills_unevenly(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 800, i1 false)
  ret void
}
;| mov $256, %eax; mov $100, %ecx; rep stosq; ret

; expect: proved
define void @two_relocations() {
  store ptr @other, ptr @word
  ret void
}
;| movq $other, word(%rip); ret

; expect: refuted
define void @addend_ignores_the_immediate() {
  store ptr @other, ptr @word
  ret void
}
;| 1: movq $other, 0(%rip); .reloc 1b+3, R_X86_64_PC32, word-4; ret

; expect: unsupported
define void @relocates_an_opcode() {
  store ptr @other, ptr @word
  ret void
}
;| 1: movq $other, word(%rip); .reloc 1b+1, R_X86_64_32S, word; ret

; expect: proved
define i32 @offset_before_the_object(i64 %i) {
  %j = add i64 %i, -1
  %p = getelementptr [16 x i32], ptr @array, i64 0, i64 %j
  %r = load i32, ptr %p
  ret i32 %r
}
;| mov array-4(,%rdi,4), %eax; ret

; expect: proved
define ptr @signed_relocation() {
  ret ptr getelementptr (i8, ptr @array, i64 -4)
}
;| movq $array-4, %rax; ret

; expect: refuted link-range
define ptr @unsigned_relocation() {
  ret ptr getelementptr (i8, ptr @array, i64 -4)
}
;| mov $array-4, %eax; ret

; expect: refuted link-range
define ptr @offset_past_the_slack() {
  ret ptr getelementptr (i8, ptr @array, i64 1000000000)
}
;| lea array+1000000000(%rip), %rax; ret

; expect: proved
define i64 @thread_local() {
  %r = load i64, ptr @mine
  ret i64 %r
}
;| mov %fs:0, %rax; mov mine@tpoff(%rax), %rax; ret

; expect: refuted
define i64 @other_segment() {
  %r = load i64, ptr @mine
  ret i64 %r
}
;| mov %gs:mine@tpoff, %rax; ret

; expect: proved
define void @pushes_for_one_call(i64 %a) {
  call void (i64, ...) @variadic(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 poison)
  call void (i64, ...) @variadic(i64 %a)
  ret void
}
;| push %rbx; mov %rdi, %rbx; push %rcx; push %rcx
;| mov $1, %edi; mov $2, %esi; mov $3, %edx; mov $4, %ecx; mov $5, %r8d; mov $6, %r9d; xor %eax, %eax; call variadic
;| add $16, %rsp; mov %rbx, %rdi; xor %eax, %eax; call variadic; pop %rbx; ret

; expect: unknown
define void @lends_a_saved_register(i64 %a) {
  call void (i64, ...) @variadic(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 poison)
  call void (i64, ...) @variadic(i64 %a)
  ret void
}
;| push %rbx; mov %rdi, %rbx
;| mov $1, %edi; mov $2, %esi; mov $3, %edx; mov $4, %ecx; mov $5, %r8d; mov $6, %r9d; xor %eax, %eax; call variadic
;| mov %rbx, %rdi; xor %eax, %eax; call variadic; pop %rbx; ret

; expect: proved
define void @branches_to_a_callee(i64 %a) {
  %c = icmp eq i64 %a, 0
  br i1 %c, label %end, label %call
call:
  tail call void @use(ptr null)
  ret void
end:
  ret void
}
;| test %rdi, %rdi; mov $0, %edi; jne use; ret

; expect: refuted
define void @branches_the_other_way(i64 %a) {
  %c = icmp eq i64 %a, 0
  br i1 %c, label %end, label %call
call:
  tail call void @use(ptr null)
  ret void
end:
  ret void
}
;| test %rdi, %rdi; mov $0, %edi; je use; ret

; expect: proved
@first = internal constant [2 x i32] [i32 1, i32 2], align 4
;| .section .rodata; .p2align 2; first: .long 1, 2; .size first, 8

; expect: proved
@second = internal constant [2 x i32] [i32 3, i32 4], align 4
;| second: .long 3, 4; .size second, 8

; expect: proved
define i32 @offset_into_a_neighbour(i64 %i) {
  %j = add i64 %i, -1
  %p = getelementptr [2 x i32], ptr @second, i64 0, i64 %j
  %r = load i32, ptr %p
  ret i32 %r
}
;| mov second-4(,%rdi,4), %eax; ret

; expect: refuted
define i32 @reads_the_neighbour(i64 %i) {
  %j = add i64 %i, -1
  %p = getelementptr [2 x i32], ptr @second, i64 0, i64 %j
  %r = load i32, ptr %p
  ret i32 %r
}
;| mov first-4(,%rdi,4), %eax; ret

; expect: unsupported does not suit
define ptr @address_of_a_stub() {
  ret ptr @f
}
;| lea f@PLT(%rip), %rax; ret

; expect: proved
define i16 @divides_whole_words(i16 %a, i16 %b) {
  %r = sdiv i16 %a, %b
  ret i16 %r
}
;| movswq %di, %rax; movswq %si, %rsi; cqto; idiv %rsi; ret

; expect: refuted value
define i16 @extends_one_with_zeros(i16 %a, i16 %b) {
  %r = sdiv i16 %a, %b
  ret i16 %r
}
;| movzwq %di, %rax; movswq %si, %rsi; cqto; idiv %rsi; ret

; expect: unknown wider
define i48 @widens_and_splits_a_load(ptr %p) {
  %r = load i48, ptr %p, align 8
  ret i48 %r
}
;| mov (%rdi), %ecx; mov 4(%rdi), %eax; shl $32, %rax; or %rcx, %rax; ret

; expect: refuted outside
define i48 @loads_past_the_aligned_word(ptr %p) {
  %r = load i48, ptr %p, align 8
  ret i48 %r
}
;| mov (%rdi), %ecx; mov 8(%rdi), %al; movzwl 4(%rdi), %eax; shl $32, %rax; or %rcx, %rax; ret
