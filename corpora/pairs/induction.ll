; Loops that go round together. A wrong pair whose fault lies beyond the unrolling must not be `proved`.

@cell = global i8 0
declare void @use(i8)
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; A rewrite in the body.
; expect: proved
define i8 @src_rewritten(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = mul i8 %a, 2
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %b
}
define i8 @tgt_rewritten(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = shl i8 %a, 1
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %b
}

; An invariant leaves the loop.
; expect: proved
define i8 @src_hoisted(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %k = mul i8 %x, %x
  %b = add i8 %a, %k
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %b
}
define i8 @tgt_hoisted(i8 noundef %n, i8 noundef %x) {
entry:
  %k = mul i8 %x, %x
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = add i8 %a, %k
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %b
}

; The phis have other names and another order.
; expect: proved
define i8 @src_swapped(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ 1, %entry ], [ %r, %loop ]
  %b = phi i8 [ 2, %entry ], [ %a, %loop ]
  %r = add i8 %a, %b
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}
define i8 @tgt_swapped(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %d = phi i8 [ 2, %entry ], [ %c, %loop ]
  %c = phi i8 [ 1, %entry ], [ %r, %loop ]
  %r = add i8 %d, %c
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}

; The flag holds because the counter stays below a bound.
; expect: proved
define i8 @src_flag(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_flag(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; The flag fails only on iteration 128.
; expect: bounded
define i8 @src_late_flag(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_late_flag(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; The sides differ only from iteration 64.
; expect: refuted 64 in the source
define i8 @src_late_value(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %k = and i8 %i, 127
  call void @use(i8 %k)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_late_value(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %k = and i8 %i, 63
  call void @use(i8 %k)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; Memory is equal at each header.
; expect: proved
define i8 @src_stores(i8 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  %w = add i8 %v, %v
  store i8 %w, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}
define i8 @tgt_stores(i8 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  %w = shl i8 %v, 1
  store i8 %w, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}

; The loop changes what was loaded before it.
; expect: refuted
define i8 @src_stale_load(i8 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  store i8 %i, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}
define i8 @tgt_stale_load(i8 noundef %n, ptr noundef %p) {
entry:
  %v = load i8, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  store i8 %i, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}

; Nothing in the loop writes, and its first iteration loads too.
; expect: proved
define i8 @src_invariant_load(i8 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}
define i8 @tgt_invariant_load(i8 noundef %n, ptr noundef %p) {
entry:
  %v = load i8, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}

; A callee may write.
; expect: refuted
define i8 @src_stale_after_call(i8 noundef %n, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %p
  call void @use(i8 0)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}
define i8 @tgt_stale_after_call(i8 noundef %n, ptr noundef %p) {
entry:
  %v = load i8, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i8 0)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}

; A stack object is compared at the header too.
; expect: proved
define i8 @src_slot(i8 noundef %n, i8 noundef %x) {
entry:
  %s = alloca i8
  store i8 %x, ptr %s
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %s
  %w = xor i8 %v, %i
  store i8 %w, ptr %s
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}
define i8 @tgt_slot(i8 noundef %n, i8 noundef %x) {
entry:
  %s = alloca i8
  %y = or i8 %x, 0
  store i8 %y, ptr %s
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %s
  %w = xor i8 %v, %i
  store i8 %w, ptr %s
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}

; What was stored before a call still counts.
; expect: refuted
define i8 @src_slot_before_call(i8 noundef %n, i8 noundef %x) {
entry:
  %s = alloca i8
  store i8 1, ptr %s
  call void @use(i8 0)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %s
  %w = xor i8 %v, %i
  store i8 %w, ptr %s
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}
define i8 @tgt_slot_before_call(i8 noundef %n, i8 noundef %x) {
entry:
  %s = alloca i8
  store i8 2, ptr %s
  call void @use(i8 0)
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %v = load i8, ptr %s
  %w = xor i8 %v, %i
  store i8 %w, ptr %s
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %v
}

; One frozen value cannot follow the counter.
; expect: refuted
define i8 @src_frozen(i8 noundef %n, i8 noundef %x) {
entry:
  %f = freeze i8 poison
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i8 %f)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_frozen(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i8 %i)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; Nor can a frozen undef.
; expect: refuted
define i8 @src_frozen_undef(i8 noundef %n, i8 noundef %x) {
entry:
  %f = freeze i8 undef
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i8 %f)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_frozen_undef(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i8 %i)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; A freeze that moves into the loop chooses again each time.
; expect: refuted
define i8 @src_freeze_sunk(i8 noundef %n, i8 noundef %x) {
entry:
  %f = freeze i8 poison
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i8 %f)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_freeze_sunk(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %f = freeze i8 poison
  call void @use(i8 %f)
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; A phi is undef only on iteration 101, and then read twice.
; expect: bounded
define i8 @src_late_undef(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ 1, %entry ], [ %b, %loop ]
  %late = icmp eq i8 %i, 100
  %b = select i1 %late, i8 undef, i8 1
  %r = mul i8 %a, 2
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}
define i8 @tgt_late_undef(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ 1, %entry ], [ %b, %loop ]
  %late = icmp eq i8 %i, 100
  %b = select i1 %late, i8 undef, i8 1
  %r = add i8 %a, %a
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}

; The same through a stack object.
; expect: bounded
define i8 @src_late_undef_slot(i8 noundef %n, i8 noundef %x) {
entry:
  %s = alloca i8
  store i8 1, ptr %s
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %late = icmp eq i8 %i, 100
  %b = select i1 %late, i8 undef, i8 1
  %a = load i8, ptr %s
  store i8 %b, ptr %s
  %r = mul i8 %a, 2
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}
define i8 @tgt_late_undef_slot(i8 noundef %n, i8 noundef %x) {
entry:
  %s = alloca i8
  store i8 1, ptr %s
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %late = icmp eq i8 %i, 100
  %b = select i1 %late, i8 undef, i8 1
  %a = load i8, ptr %s
  store i8 %b, ptr %s
  %r = add i8 %a, %a
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}

; The same through a global.
; expect: bounded
define i8 @src_late_undef_global(i8 noundef %n, i8 noundef %x) {
entry:
  store i8 1, ptr @cell
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %late = icmp eq i8 %i, 100
  %b = select i1 %late, i8 undef, i8 1
  %a = load i8, ptr @cell
  store i8 %b, ptr @cell
  %r = mul i8 %a, 2
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}
define i8 @tgt_late_undef_global(i8 noundef %n, i8 noundef %x) {
entry:
  store i8 1, ptr @cell
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %late = icmp eq i8 %i, 100
  %b = select i1 %late, i8 undef, i8 1
  %a = load i8, ptr @cell
  store i8 %b, ptr @cell
  %r = add i8 %a, %a
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %r
}

; A phi that may be undef is read once.
; expect: proved
define i8 @src_undef_carried(i8 noundef %n, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = mul i8 %a, 2
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %b
}
define i8 @tgt_undef_carried(i8 noundef %n, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = shl i8 %a, 1
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %b
}

; With an odd bound the loop is endless, which only the target rules out.
; expect: bounded
define i8 @src_progress(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_progress(i8 noundef %n, i8 noundef %x) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; The same, said of the loop.
; expect: bounded
define i8 @src_loop_progress(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_loop_progress(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit, !llvm.loop !0
exit:
  ret i8 %i
}

; The same, by a promise to return.
; expect: bounded
define i8 @src_returns(i8 noundef %n, i8 noundef %x) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_returns(i8 noundef %n, i8 noundef %x) willreturn {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}

; The target may drop the promise.
; expect: proved
define i8 @src_less_progress(i8 noundef %n, i8 noundef %x) mustprogress {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
define i8 @tgt_less_progress(i8 noundef %n, i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %again = icmp ne i8 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %i
}
