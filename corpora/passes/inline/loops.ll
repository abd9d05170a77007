declare void @use(i8)

define i8 @keep_through_memory(i8 %x) {
  %slot = alloca i8
  store i8 %x, ptr %slot
  %r = load i8, ptr %slot
  ret i8 %r
}

; The stack object moves out of the loop.
define void @object_in_a_loop(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = call i8 @keep_through_memory(i8 %i)
  call void @use(i8 %v)
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i8 @keep_sum(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %new, %loop ]
  %new = add i8 %sum, %i
  %next = sub i8 %i, 2
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret i8 %new
}

define i8 @loop_in_the_callee(i8 noundef %n) {
  %r = call i8 @keep_sum(i8 %n)
  ret i8 %r
}

; The loop does not end for an odd number.
define i8 @keep_must_progress(i8 noundef %n) mustprogress {
  %r = call i8 @keep_sum(i8 %n)
  ret i8 %r
}
