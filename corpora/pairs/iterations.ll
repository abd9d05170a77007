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
