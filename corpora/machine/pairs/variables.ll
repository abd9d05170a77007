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

; expect: refuted 8 bytes
@first = internal global i64 0
;| .data; .p2align 3; .Lmerged: first: .word 0; .size .Lmerged, 8

; expect: proved
@second = internal global i32 0
;| second: .word 0

; expect: refuted value
define i32 @merged_variables_overlap() {
  store i32 1, ptr @second
  store i64 0, ptr @first
  %r = load i32, ptr @second
  ret i32 %r
}
;| lla t0, .Lmerged; li a0, 1; sw a0, 4(t0); sd zero, 0(t0); lw a0, 4(t0); ret
