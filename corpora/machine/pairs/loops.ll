; target: riscv64
; Loops are proved by induction, on guesses of what each register holds.

declare void @f(i64)

; expect: proved
define i32 @upper_bits_hold_anything(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %more = add nsw i32 %sum, %x
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret i32 %more
}
;| li t0, 0; li t1, 0; 1: sh2add t2, t0, a0; lw t2, 0(t2); add t1, t1, t2; addi t0, t0, 1; bne t0, a1, 1b; mv a0, t1; ret

; expect: bounded
define signext i32 @overflows_late(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, 1
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret i32 %more
}
;| li t0, 0; li t1, 0; 1: addi t1, t1, 1; addi t0, t0, 1; bne t0, a0, 1b; mv a0, t1; ret

; expect: refuted value
define i8 @wrong_after_many_rounds(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret i8 0
}
;| li t0, 0; 1: addi t0, t0, 1; bne t0, a0, 1b; srli a0, t0, 10; ret

; expect: proved
define void @spilt_counter(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  call void @f(i64 %i)
  %next = add i64 %i, -1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); 1: sd a0, 0(sp); call f; ld a0, 0(sp); addi a0, a0, -1; bnez a0, 1b
;| ld ra, 8(sp); addi sp, sp, 16; ret

; expect: refuted call
define void @argument_is_lost_after_one_round(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  call void @f(i64 7)
  %next = add i64 %i, -1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %end, label %loop
end:
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); mv s0, a0; li a0, 7; 1: call f; addi s0, s0, -1; bnez s0, 1b
;| ld s0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: unknown no execution finishes
define void @never_returns() {
  ret void
}
;| 1: j 1b

; expect: proved
define void @counts_down_with_a_pointer(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
;| 1: sw zero, 0(a0); addi a0, a0, 4; addi a1, a1, -1; bnez a1, 1b; ret

; expect: refuted undefined behaviour
define void @pointer_has_another_step(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
;| 1: sw zero, 0(a0); addi a0, a0, 8; addi a1, a1, -1; bnez a1, 1b; ret

declare ptr @cell()

; expect: proved
define void @accesses_after_two_exits(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %latch ]
  call void @f(i64 %i)
  %stops = icmp eq i64 %i, 9
  br i1 %stops, label %early, label %latch
latch:
  %next = add i64 %i, -1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %end, label %loop
early:
  %p = call ptr @cell()
  store i32 0, ptr %p
  br label %end
end:
  %q = call ptr @cell()
  %v = load i64, ptr %q
  call void @f(i64 %v)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); mv s0, a0; 1: mv a0, s0; call f; li a0, 9; beq s0, a0, 2f
;| addi s0, s0, -1; bnez s0, 1b; j 3f; 2: call cell; sw zero, 0(a0); 3: call cell; ld a0, 0(a0); call f
;| ld s0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: refuted
define void @loads_less_after_two_exits(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %latch ]
  call void @f(i64 %i)
  %stops = icmp eq i64 %i, 9
  br i1 %stops, label %early, label %latch
latch:
  %next = add i64 %i, -1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %end, label %loop
early:
  %p = call ptr @cell()
  store i32 0, ptr %p
  br label %end
end:
  %q = call ptr @cell()
  %v = load i64, ptr %q
  call void @f(i64 %v)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); mv s0, a0; 1: mv a0, s0; call f; li a0, 9; beq s0, a0, 2f
;| addi s0, s0, -1; bnez s0, 1b; j 3f; 2: call cell; sw zero, 0(a0); 3: call cell; lw a0, 0(a0); call f
;| ld s0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret
