declare void @use(i8)

define i8 @through_a_branch(i8 %x) {
entry:
  %a = add i8 2, 3
  %c = icmp ugt i8 %a, 4
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  call void @use(i8 %x)
  br label %join
join:
  %p = phi i8 [ %a, %then ], [ %x, %else ]
  %s = select i1 %c, i8 %p, i8 %x
  %r = call i8 @llvm.ctpop.i8(i8 %s)
  ret i8 %r
}

define i8 @around_a_loop() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %k = phi i8 [ 1, %entry ], [ %same, %latch ]
  switch i8 %k, label %never [ i8 1, label %latch ]
never:
  br label %latch
latch:
  %same = phi i8 [ %k, %loop ], [ 2, %never ]
  %next = add i8 %i, %same
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %same
}

define i8 @frozen_poison() {
  %wraps = add nuw i8 255, 1
  %f = freeze i8 %wraps
  call void @use(i8 %f)
  %r = add i8 %f, 1
  ret i8 %r
}

define i8 @keep_undef_and_undefined(i1 %c, i8 %x) {
entry:
  %odd = or i8 undef, 1
  br i1 %c, label %then, label %join
then:
  %trap = udiv i8 1, 0
  br label %join
join:
  %r = phi i8 [ %odd, %entry ], [ %trap, %then ]
  ret i8 %r
}

define i8 @keep_counter() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 9
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

define float @keep_flushed_denormals() "denormal-fp-math"="preserve-sign" {
  %r = fadd float 0x36A0000000000000, 0.0
  ret float %r
}
