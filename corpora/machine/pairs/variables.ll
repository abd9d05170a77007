; target: riscv64
; What the object says of each variable.

; expect: proved
@right = global { i16, ptr } { i16 258, ptr getelementptr (i8, ptr @digits, i64 1) }
;| .data; .p2align 3; right: .half 258; .zero 6; .dword digits+1

; expect: refuted byte 1
@digits = constant [2 x i8] c"01"
;| .section .rodata; digits: .ascii "02"

; expect: unknown address at byte 0
@pointer = global ptr @digits
;| .data; .p2align 3; pointer: .dword right

; expect: refuted aligned
@aligned = global i8 0, align 64
;| .data; .p2align 3; aligned: .byte 0

; expect: refuted read-only
@writable = global i8 0
;| .section .rodata; writable: .byte 0

; expect: refuted 16 bytes
@short = global [16 x i8] zeroinitializer
;| .bss; short: .zero 8

; expect: unknown may read @digits
define i8 @reads_a_changed_constant() {
  %r = load i8, ptr getelementptr (i8, ptr @digits, i64 1)
  ret i8 %r
}
;| lui a0, %hi(digits+1); lbu a0, %lo(digits+1)(a0); ret
