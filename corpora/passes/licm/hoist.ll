@limit = global i8 0, align 1
@total = global i8 0, align 1

declare void @use(i8)
declare void @may_leave() memory(none)

define void @arithmetic(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %quotient = udiv i8 %x, %y
  call void @use(i8 %i)
  %sum = add nsw i8 %quotient, %y
  call void @use(i8 %sum)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define i8 @two_entries(i1 %c, i8 %x) {
entry:
  br i1 %c, label %loop, label %other
other:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ 1, %other ], [ %next, %loop ]
  %flipped = xor i8 %x, 5
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %flipped
}

; The range holds only if %c does.
define void @speculated_load(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %value = load i8, ptr @limit, !range !{i8 0, i8 9}, !noundef !{}
  store i8 %value, ptr @total
  br label %latch
latch:
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define i8 @load_that_is_sure_to_run(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %value = load i8, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %value
}

define void @keep_after_a_call_that_may_leave(i8 %x, i8 %y, ptr %p, ptr dereferenceable(4) %unaligned) {
entry:
  br label %loop
loop:
  call void @may_leave()
  %quotient = udiv i8 %x, %y
  %value = load i8, ptr %p
  %word = load i32, ptr %unaligned, align 4
  br label %loop
}

define void @keep_what_the_loop_may_write(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %value = load i8, ptr %p
  %next = add i8 %value, 1
  store i8 %next, ptr %q
  br label %loop
}

define void @keep_waiting_for_another_thread(ptr %flag) {
entry:
  br label %loop
loop:
  %value = load atomic i8, ptr %flag acquire, align 1
  %again = icmp eq i8 %value, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @keep_irreducible(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %sum = add i8 %x, 1
  call void @use(i8 %sum)
  br label %right
right:
  br label %left
}

define void @keep_a_fixed_point_division(i1 %c, i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  br i1 %c, label %divide, label %exit
divide:
  %quotient = call i8 @llvm.udiv.fix.sat.i8(i8 %x, i8 %y, i32 4)
  call void @use(i8 %quotient)
  br label %loop
exit:
  ret void
}
