; Loops are unrolled, so only one that provably ends within the bound gives a proof.

; expect: unknown no execution finishes
define i8 @src_endless() {
  br label %loop
loop:
  br label %loop
}
define i8 @tgt_endless() {
  ret i8 0
}

; expect: unknown no execution finishes
define i8 @src_becomes_endless() {
  ret i8 0
}
define i8 @tgt_becomes_endless() {
  br label %loop
loop:
  br label %loop
}

; expect: bounded
define i8 @src_sometimes_endless(i1 noundef %c) {
  br label %loop
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret i8 0
}
define i8 @tgt_sometimes_endless(i1 noundef %c) {
  ret i8 0
}

; expect: proved
define i32 @src_ten_rounds(i32 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %x
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 10
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %more
}
define i32 @tgt_ten_rounds(i32 noundef %x) {
  %r = mul i32 %x, 10
  ret i32 %r
}

; Wrong only from the hundredth round on, which must not be called a proof.
; expect: bounded
define i8 @src_late(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %i, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_late(i8 noundef %n) {
  %r = call i8 @llvm.umin.i8(i8 %n, i8 100)
  ret i8 %r
}

; expect: refuted value
define i8 @src_second_round(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %i, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_second_round(i8 noundef %n) {
  %r = call i8 @llvm.umin.i8(i8 %n, i8 1)
  ret i8 %r
}

; A loop with two entries.
; expect: proved
define i8 @src_irreducible(i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %i = phi i8 [ 0, %entry ], [ %j.next, %b ]
  %i.next = add i8 %i, 1
  %done = icmp uge i8 %i.next, 3
  br i1 %done, label %exit, label %b
b:
  %j = phi i8 [ 0, %entry ], [ %i.next, %a ]
  %j.next = add i8 %j, 1
  br label %a
exit:
  ret i8 %i.next
}
define i8 @tgt_irreducible(i1 noundef %c) {
  %r = select i1 %c, i8 3, i8 4
  ret i8 %r
}
