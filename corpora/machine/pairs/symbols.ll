; target: riscv64
; Relocations, jump tables and constant pools. The cases named `trap_` are the ways to fold an offset wrongly.

@words = external global [1024 x i32], align 4
@pair = external global [2 x i32], align 8
@open = external global [0 x i32]
@local = external thread_local global i32

; expect: proved
define ptr @absolute() {
  ret ptr getelementptr (i8, ptr @words, i64 3000)
}
;| lui a0, %hi(words+3000); addi a0, a0, %lo(words+3000); ret

; expect: proved
define i32 @relative() {
  %r = load i32, ptr @words
  ret i32 %r
}
;| 1: auipc a0, %pcrel_hi(words); lw a0, %pcrel_lo(1b)(a0); ret

; expect: refuted value
define ptr @halves_of_two_pairs() {
  ret ptr @words
}
;| 1: auipc t0, %pcrel_hi(words); 2: auipc a0, %pcrel_hi(words); addi a0, a0, %pcrel_lo(1b); ret

; expect: proved
define ptr @through_the_table() {
  ret ptr @words
}
;| lga a0, words; ret

; expect: unknown may differ
define ptr @table_entry_is_not_loaded() {
  ret ptr @words
}
;| 1: auipc a0, %got_pcrel_hi(words); addi a0, a0, %pcrel_lo(1b); ret

; expect: proved
define i32 @thread_local() {
  %r = load i32, ptr @local
  ret i32 %r
}
;| lui a0, %tprel_hi(local); add a0, a0, tp, %tprel_add(local); lw a0, %tprel_lo(local)(a0); ret

; expect: unsupported thread-local
define ptr @thread_local_as_absolute() {
  ret ptr @local
}
;| lui a0, %hi(local); addi a0, a0, %lo(local); ret

; expect: refuted link-range
define ptr @trap_reach() {
  ret ptr getelementptr (i8, ptr @words, i64 131072)
}
;| lui a0, %hi(words+131072); addi a0, a0, %lo(words+131072); ret

; expect: proved
define i32 @declaration_is_as_large_as_its_use() {
  %r = load i32, ptr getelementptr inbounds (i8, ptr @open, i64 40)
  ret i32 %r
}
;| lui a0, %hi(open+40); lw a0, %lo(open+40)(a0); ret

; expect: refuted value
define ptr @trap_round() {
  ret ptr @words
}
;| lui a0, %hi(words); addi t0, zero, %lo(words); slli t0, t0, 52; srli t0, t0, 52; add a0, a0, t0; ret

; expect: refuted value
define ptr @trap_lui_zext() {
  ret ptr getelementptr (i8, ptr @words, i64 2147483648)
}
;| lui a0, %hi(words); addi a0, a0, %lo(words); lui t0, 0x80000; add a0, a0, t0; ret

; expect: refuted value
define ptr @trap_addiw_nowrap() {
  ret ptr getelementptr (i8, ptr @words, i64 2147483647)
}
;| lui a0, %hi(words); addi a0, a0, %lo(words); lui t0, 0x80000; addi t0, t0, -1; add a0, a0, t0; ret

; expect: refuted value
define ptr @trap_shadd_operand() {
  ret ptr getelementptr (i8, ptr @words, i64 20)
}
;| lui a0, %hi(words); addi a0, a0, %lo(words); li t0, 10; sh1add a0, a0, t0; ret

; expect: refuted undefined behaviour
define i32 @trap_mixed() {
  %r = load i32, ptr getelementptr (i8, ptr @words, i64 4)
  ret i32 %r
}
;| lui a0, %hi(words); lw a0, %lo(words+4)(a0); ret

; expect: proved
define i32 @alignment_keeps_hi() {
  %r = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  ret i32 %r
}
;| lui a0, %hi(pair); lw a0, %lo(pair+4)(a0); ret

; expect: refuted memory
define void @trap_value() {
  %address = ptrtoint ptr @words to i32
  store i32 %address, ptr getelementptr (i8, ptr @words, i64 4)
  ret void
}
;| lui a0, %hi(words+4); sw a0, %lo(words+4)(a0); ret

; expect: proved
define i64 @constant_pool() {
  ret i64 81985529216486895
}
;| lui a0, %hi(.Lpool); ld a0, %lo(.Lpool)(a0); ret
;| .section .rodata; .p2align 3; .Lpool: .dword 0x0123456789abcdef

; expect: unsupported not in the module
define i64 @writable_pool() {
  ret i64 7
}
;| lui a0, %hi(.Lvariable); ld a0, %lo(.Lvariable)(a0); ret
;| .data; .p2align 3; .Lvariable: .dword 7

; expect: proved
define i8 @indexed_pool(i2 zeroext %x) {
  %wide = zext i2 %x to i8
  %r = mul i8 %wide, %wide
  ret i8 %r
}
;| lla t0, .Lsquares; add a0, a0, t0; lbu a0, 0(a0); ret
;| .section .rodata; .Lsquares: .byte 0, 1, 4, 9

; expect: proved
define i64 @jump_table(i64 %x) {
  switch i64 %x, label %other [ i64 0, label %zero  i64 1, label %one ]
zero:
  ret i64 10
one:
  ret i64 20
other:
  ret i64 30
}
;| li t0, 1; bltu t0, a0, 3f; lla t0, .Ltable; sh2add a0, a0, t0; lw a0, 0(a0); add a0, a0, t0; jr a0
;| 1: li a0, 10; ret; 2: li a0, 20; ret; 3: li a0, 30; ret
;| .section .rodata; .p2align 2; .Ltable: .word 1b-.Ltable, 2b-.Ltable

; expect: refuted value
define i64 @entries_are_swapped(i1 zeroext %x) {
  %r = select i1 %x, i64 20, i64 10
  ret i64 %r
}
;| lla t0, .Lswapped; sh2add a0, a0, t0; lw a0, 0(a0); jr a0; 1: li a0, 10; ret; 2: li a0, 20; ret
;| .section .rodata; .p2align 2; .Lswapped: .word 2b, 1b

; expect: unknown jump table
define i64 @index_is_not_checked(i64 %x) {
  ret i64 10
}
;| lla t0, .Lshort; sh2add a0, a0, t0; lw a0, 0(a0); jr a0; 1: li a0, 10; ret
;| .section .rodata; .p2align 2; .Lshort: .word 1b, 1b
