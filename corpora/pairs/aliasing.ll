; Metadata and attributes that say what may alias.

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!10 = distinct !{!10, !"domain"}
!11 = distinct !{!11, !10, !"scope"}
!12 = !{!11}
!13 = !{}

; expect: proved
define i32 @src_tbaa_kept(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_tbaa_kept(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = shl i32 %v, 1
  ret i32 %r
}

; A tag may be dropped, or become that of a more general type.
; expect: proved
define i32 @src_tbaa_general(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_tbaa_general(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !6
  store float 0.0, ptr %q
  %v = load i32, ptr %p, !tbaa !6
  %r = shl i32 %v, 1
  ret i32 %r
}

; expect: refuted promised not to
define i32 @src_tbaa_specific(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_tbaa_specific(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = shl i32 %v, 1
  ret i32 %r
}

; Right only because of the tags, and so no fault.
; expect: proved
define i32 @src_tbaa_used(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_tbaa_used(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 1, 1
  ret i32 %r
}

; A fault that the tags have no part in.
; expect: refuted value
define i32 @src_tbaa_fault(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_tbaa_fault(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  %r = add i32 %v, 2
  ret i32 %r
}

; The load now runs where the source made no such claim.
; expect: unknown not seen to follow
define i32 @src_tbaa_speculated(ptr dereferenceable(4) align 4 %p, i1 noundef %c) {
  br i1 %c, label %yes, label %no
yes:
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
no:
  ret i32 0
}
define i32 @tgt_tbaa_speculated(ptr dereferenceable(4) align 4 %p, i1 noundef %c) {
  %v = load i32, ptr %p, !tbaa !4
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

; expect: proved
define i32 @src_scopes_kept(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !12
  store float 0.0, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !12
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_scopes_kept(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !12
  store float 0.0, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !12
  %r = shl i32 %v, 1
  ret i32 %r
}

; expect: refuted promised not to
define i32 @src_scopes_gained(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !12
  store float 0.0, ptr %q
  %v = load i32, ptr %p, !alias.scope !12
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_scopes_gained(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !12
  store float 0.0, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !12
  %r = shl i32 %v, 1
  ret i32 %r
}

; expect: proved
define i32 @src_scopes_used(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !12
  store float 0.0, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !12
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_scopes_used(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, !alias.scope !12
  store float 0.0, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !12
  %r = add i32 1, 1
  ret i32 %r
}

; expect: unknown not seen to follow
define i32 @src_invariant_gained(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  store float 0.0, ptr %q
  %v = load i32, ptr %p
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_invariant_gained(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  store float 0.0, ptr %q
  %v = load i32, ptr %p, !invariant.load !13
  %r = add i32 %v, %v
  ret i32 %r
}

; The same accesses go through the same parameters.
; expect: proved
define i32 @src_noalias_kept(ptr noalias noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  store float 0.0, ptr %q
  %v = load i32, ptr %p
  %r = add i32 %v, %v
  ret i32 %r
}
define i32 @tgt_noalias_kept(ptr noalias noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  store float 0.0, ptr %q
  %v = load i32, ptr %p
  %r = shl i32 %v, 1
  ret i32 %r
}

; The new load may meet the store.
; expect: refuted promised not to
define i32 @src_noalias_broken(ptr noalias noundef %p, ptr dereferenceable(4) align 4 %q) {
  store i32 1, ptr %p
  ret i32 0
}
define i32 @tgt_noalias_broken(ptr noalias noundef %p, ptr dereferenceable(4) align 4 %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 0
}
