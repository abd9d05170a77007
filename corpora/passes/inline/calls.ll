declare void @use(i8)
declare void @touch(ptr)

define i8 @keep_double(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

define i8 @twice(i8 %x) {
  %a = call i8 @keep_double(i8 %x)
  %b = call i8 @keep_double(i8 %a)
  ret i8 %b
}

define i8 @nested(i8 noundef %x) {
  %r = tail call i8 @twice(i8 %x)
  ret i8 %r
}

define noundef range(i8 0, 10) i8 @keep_clamp(i8 noundef %x) {
  %big = icmp ugt i8 %x, 9
  br i1 %big, label %cut, label %fits
cut:
  call void @use(i8 %x)
  ret i8 9
fits:
  ret i8 %x
}

define i8 @two_returns(i8 %x, i1 noundef %c) {
entry:
  br i1 %c, label %ask, label %join
ask:
  %a = call noundef i8 @keep_clamp(i8 noundef %x)
  br label %join
join:
  %r = phi i8 [ %a, %ask ], [ 0, %entry ]
  ret i8 %r
}

define i8 @keep_stop() {
  call void @use(i8 0)
  unreachable
}

define i8 @no_return() {
  %r = call i8 @keep_stop()
  ret i8 %r
}

define void @keep_forward(ptr %p) {
  tail call void @touch(ptr %p)
  ret void
}

; The call of @touch may not stay `tail`.
define i8 @loses_tail() {
  %local = alloca i8
  store i8 1, ptr %local
  call void @keep_forward(ptr %local)
  %r = load i8, ptr %local
  ret i8 %r
}

define i8 @keep_apart(ptr noalias %p, ptr noalias %q) {
  store i8 1, ptr %p, !alias.scope !0
  %r = load i8, ptr %q, !noalias !0
  ret i8 %r
}

; The scope holds within each call, and not from one to the other.
define i8 @loses_scopes(ptr %p, ptr %q) {
  %a = call i8 @keep_apart(ptr %p, ptr %q)
  %b = call i8 @keep_apart(ptr %q, ptr %p)
  ret i8 %b
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
