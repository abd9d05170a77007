; Loops that change shape, and faults that only many iterations show.

declare void @tick(i32)

; expect: refuted
define i32 @src_thousandth(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i32 %t
}
define i32 @tgt_thousandth(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %late = icmp eq i32 %i, 1000
  %k = select i1 %late, i32 0, i32 %i
  %t = add i32 %s, %k
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i32 %t
}

; expect: refuted
define i32 @src_narrowed_counter(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i32 %t
}
define i32 @tgt_narrowed_counter(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %k = and i32 %i, 255
  %t = add i32 %s, %k
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i32 %t
}

; expect: bounded
define i32 @src_out_of_reach(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %t = add i32 %s, %i
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i32 %t
}
define i32 @tgt_out_of_reach(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %k = and i32 %i, 268435455
  %t = add i32 %s, %k
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret i32 %t
}

; expect: proved
define void @src_rotated(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %body, label %done
body:
  call void @tick(i32 %i)
  %j = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_rotated(i32 noundef %n) {
entry:
  %g = icmp ne i32 %n, 0
  br i1 %g, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  call void @tick(i32 %i)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %body, label %done
done:
  ret void
}

; expect: refuted
define void @src_rotated_unguarded(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %body, label %done
body:
  call void @tick(i32 %i)
  %j = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_rotated_unguarded(i32 noundef %n) {
entry:
  %g = icmp uge i32 %n, 0
  br i1 %g, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  call void @tick(i32 %i)
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %body, label %done
done:
  ret void
}

; expect: refuted
define void @src_rotated_once_more(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %body, label %done
body:
  call void @tick(i32 %i)
  %j = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_rotated_once_more(i32 noundef %n) {
entry:
  %g = icmp ne i32 %n, 0
  br i1 %g, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  call void @tick(i32 %i)
  %j = add i32 %i, 1
  %c = icmp ule i32 %j, %n
  br i1 %c, label %body, label %done
done:
  ret void
}

; expect: proved
define i8 @src_closed_form(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %j = add i8 %i, 3
  %c = icmp eq i8 %j, %n
  br i1 %c, label %done, label %loop
done:
  ret i8 %j
}
define i8 @tgt_closed_form(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %j = add i8 %i, 3
  %c = icmp eq i8 %j, %n
  br i1 %c, label %exit, label %loop
exit:
  %k = phi i8 [ %j, %loop ]
  br label %done
done:
  ret i8 %k
}

; expect: refuted
define i8 @src_closed_wrongly(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %j = add i8 %i, 3
  %c = icmp eq i8 %j, %n
  br i1 %c, label %done, label %loop
done:
  ret i8 %j
}
define i8 @tgt_closed_wrongly(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %j = add i8 %i, 3
  %c = icmp eq i8 %j, %n
  br i1 %c, label %exit, label %loop
exit:
  %k = phi i8 [ %i, %loop ]
  br label %done
done:
  ret i8 %k
}

; expect: refuted
define i8 @src_edges_swapped(i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %join
b:
  br label %join
join:
  %r = phi i8 [ 1, %a ], [ 2, %b ]
  ret i8 %r
}
define i8 @tgt_edges_swapped(i1 noundef %c) {
entry:
  br i1 %c, label %join, label %a
a:
  br label %join
join:
  %r = phi i8 [ 1, %a ], [ 2, %entry ]
  ret i8 %r
}

; expect: refuted
define i8 @src_previous_value(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %latch ]
  %p = phi i8 [ 7, %entry ], [ %i, %latch ]
  %j = add i8 %i, 1
  %c = icmp eq i8 %i, %n
  br i1 %c, label %done, label %latch
latch:
  br label %loop
done:
  ret i8 %p
}
define i8 @tgt_previous_value(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %p = phi i8 [ 7, %entry ], [ %j, %loop ]
  %j = add i8 %i, 1
  %c = icmp eq i8 %i, %n
  br i1 %c, label %done, label %loop
done:
  ret i8 %p
}

; expect: refuted
define void @src_conditions_joined_wrongly(i1 noundef %a, i1 noundef %b) {
entry:
  br i1 %a, label %act, label %more
more:
  br i1 %b, label %act, label %done
act:
  call void @tick(i32 0)
  br label %done
done:
  ret void
}
define void @tgt_conditions_joined_wrongly(i1 noundef %a, i1 noundef %b) {
entry:
  %c = xor i1 %a, %b
  br i1 %c, label %act, label %done
act:
  call void @tick(i32 0)
  br label %done
done:
  ret void
}

; expect: proved
define ptr @src_pointer_slot(ptr noundef %s) {
entry:
  %slot = alloca ptr
  store ptr %s, ptr %slot
  br label %loop
loop:
  %p = load ptr, ptr %slot
  %c = load i8, ptr %p
  %q = getelementptr inbounds i8, ptr %p, i64 1
  store ptr %q, ptr %slot
  %end = icmp eq i8 %c, 0
  br i1 %end, label %done, label %loop
done:
  ret ptr %p
}
define ptr @tgt_pointer_slot(ptr noundef %s) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %s, %entry ], [ %q, %loop ]
  %c = load i8, ptr %p
  %q = getelementptr inbounds i8, ptr %p, i64 1
  %end = icmp eq i8 %c, 0
  br i1 %end, label %done, label %loop
done:
  ret ptr %p
}

; expect: refuted
define i8 @src_private_through_phi(ptr noundef %s, i8 noundef %n) {
entry:
  %a = alloca i8
  store i8 0, ptr %a
  br label %loop
loop:
  %p = phi ptr [ %s, %entry ], [ %a, %loop ]
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  store i8 %i, ptr %p
  %j = add i8 %i, 1
  %end = icmp eq i8 %j, %n
  br i1 %end, label %done, label %loop
done:
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt_private_through_phi(ptr noundef %s, i8 noundef %n) {
entry:
  %a = alloca i8
  store i8 0, ptr %a
  br label %loop
loop:
  %p = phi ptr [ %s, %entry ], [ %a, %loop ]
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  store i8 %i, ptr %p
  %j = add i8 %i, 1
  %end = icmp eq i8 %j, %n
  br i1 %end, label %done, label %loop
done:
  %v = load i8, ptr %a
  ret i8 0
}
