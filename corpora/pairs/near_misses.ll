; Wrong pairs, each one step beyond what a shortcut of the verifier may assume. None may be proved.

declare i8 @external(i8)
declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata)

define internal i8 @internal(i8 %x) {
  ret i8 %x
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; expect: refuted
define i8 @src_external_convention(i8 noundef %x) {
  %r = call i8 @external(i8 %x)
  ret i8 %r
}
define i8 @tgt_external_convention(i8 noundef %x) {
  %r = call fastcc i8 @external(i8 %x)
  ret i8 %r
}

; expect: unknown the body of @internal
define i8 @src_internal_convention(i8 noundef %x) {
  %r = call i8 @internal(i8 %x)
  ret i8 %r
}
define i8 @tgt_internal_convention(i8 noundef %x) {
  %r = call fastcc i8 @internal(i8 %x)
  ret i8 %r
}

; expect: unknown dead_on_return(4)
define void @src_beyond_dead_bytes(ptr dead_on_return(4) %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i8 1, ptr %q
  ret void
}
define void @tgt_beyond_dead_bytes(ptr dead_on_return(4) %p) {
  ret void
}

; expect: unknown rounding mode
define float @src_only_rounding_differs(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float 1.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @tgt_only_rounding_differs(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float 1.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; expect: bounded
define void @src_only_progress_differs(i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %j, %loop ]
  %j = add i8 %i, 2
  %end = icmp eq i8 %j, 0
  br i1 %end, label %done, label %loop
done:
  ret void
}
define void @tgt_only_progress_differs(i8 noundef %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %x, %entry ], [ %j, %loop ]
  %j = add i8 %i, 2
  %end = icmp eq i8 %j, 0
  br i1 %end, label %done, label %loop, !llvm.loop !0
done:
  ret void
}

; expect: refuted
define ptr @src_phis_alike_at_first(ptr noundef %s, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %p = phi ptr [ %s, %entry ], [ %q, %loop ]
  %other = phi ptr [ %s, %entry ], [ %p, %loop ]
  %q = getelementptr i8, ptr %p, i64 1
  %j = add i8 %i, 1
  %end = icmp eq i8 %j, %n
  br i1 %end, label %done, label %loop
done:
  ret ptr %p
}
define ptr @tgt_phis_alike_at_first(ptr noundef %s, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %j, %loop ]
  %p = phi ptr [ %s, %entry ], [ %q, %loop ]
  %other = phi ptr [ %s, %entry ], [ %p, %loop ]
  %q = getelementptr i8, ptr %p, i64 1
  %j = add i8 %i, 1
  %end = icmp eq i8 %j, %n
  br i1 %end, label %done, label %loop
done:
  ret ptr %other
}

; expect: refuted
define i64 @src_size_of_given_memory(i64 noundef %n) {
  %p = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %p, null
  br i1 %failed, label %no, label %yes
no:
  ret i64 0
yes:
  ret i64 %n
}
define i64 @tgt_size_of_given_memory(i64 noundef %n) {
  %p = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %p, null
  br i1 %failed, label %no, label %yes
no:
  ret i64 0
yes:
  ret i64 0
}
