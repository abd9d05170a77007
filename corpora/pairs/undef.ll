; Poison, undef and freeze. Each pair is preceded by its verdict, and by words that its reason must have.

declare void @use(i8)

; expect: proved
define i32 @src_negate_twice(i32 %a, i32 %b) {
  %n = sub i32 0, %b
  %r = sub i32 %a, %n
  ret i32 %r
}
define i32 @tgt_negate_twice(i32 %a, i32 %b) {
  %r = add i32 %a, %b
  ret i32 %r
}

; A wholly undef x hides the second read, since x * 3 can then be anything.
; expect: proved
define i8 @src_whole_undef(i8 %x) {
  %r = mul i8 %x, 3
  ret i8 %r
}
define i8 @tgt_whole_undef(i8 %x) {
  %d = shl i8 %x, 1
  %r = add i8 %d, %x
  ret i8 %r
}

; expect: refuted value
define i8 @src_partly_undef(i8 %y) {
  %x = and i8 %y, 1
  %r = mul i8 %x, 3
  ret i8 %r
}
define i8 @tgt_partly_undef(i8 %y) {
  %x = and i8 %y, 1
  %d = shl i8 %x, 1
  %r = add i8 %d, %x
  ret i8 %r
}

; expect: proved
define i8 @src_lone_freeze(i8 %y) {
  %s = shl i8 %y, 1
  %f = freeze i8 %s
  %r = and i8 %f, 1
  ret i8 %r
}
define i8 @tgt_lone_freeze(i8 %y) {
  ret i8 0
}

; expect: refuted
define i8 @src_shared_freeze(i8 %y) {
  %s = shl i8 %y, 1
  %f = freeze i8 %s
  call void @use(i8 %f)
  %r = and i8 %f, 1
  ret i8 %r
}
define i8 @tgt_shared_freeze(i8 %y) {
  %s = shl i8 %y, 1
  %f = freeze i8 %s
  call void @use(i8 %f)
  ret i8 0
}

; Known bits do not cross a freeze: the value may have been poison.
; expect: refuted value
define i8 @src_fact_across_freeze(i8 %y) {
  %m = and i8 %y, 15
  %f = freeze i8 %m
  %r = and i8 %f, 15
  ret i8 %r
}
define i8 @tgt_fact_across_freeze(i8 %y) {
  %m = and i8 %y, 15
  %f = freeze i8 %m
  %u = and i8 %f, 15
  %high = lshr i8 %f, 4
  %same = icmp eq i8 %high, 0
  %r = select i1 %same, i8 %u, i8 %f
  ret i8 %r
}

; expect: refuted value
define i8 @src_returned_freeze() {
  %f = freeze i8 undef
  ret i8 %f
}
define i8 @tgt_returned_freeze() {
  ret i8 undef
}

; expect: refuted call
define void @src_passed_freeze(i8 %x) {
  %f = freeze i8 %x
  call void @use(i8 %f)
  ret void
}
define void @tgt_passed_freeze(i8 %x) {
  call void @use(i8 undef)
  ret void
}

; expect: refuted memory
define void @src_stored_freeze(ptr %p) {
  %f = freeze i8 undef
  store i8 %f, ptr %p
  ret void
}
define void @tgt_stored_freeze(ptr %p) {
  store i8 undef, ptr %p
  ret void
}

; Each frozen value leaves one of the four results out, so it takes more than two reads to see the difference.
; expect: refuted value
define i2 @src_all_but_one() {
  %f = freeze i2 poison
  %step = call i2 @llvm.umax.i2(i2 undef, i2 1)
  %r = add i2 %f, %step
  ret i2 %r
}
define i2 @tgt_all_but_one() {
  ret i2 undef
}

; Two choices are never the same term, however alike they look.
; expect: refuted value
define i8 @src_two_freezes(i8 %x) {
  ret i8 0
}
define i8 @tgt_two_freezes(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}

; Algebra cancels the values, but not their poison.
; expect: refuted poison
define i8 @src_cancelled_poison(i8 noundef %x, i8 noundef %y) {
  ret i8 %x
}
define i8 @tgt_cancelled_poison(i8 noundef %x, i8 noundef %y) {
  %s = add nsw i8 %x, %y
  %r = sub i8 %s, %y
  ret i8 %r
}

; expect: refuted undefined behaviour
define i8 @src_cancelled_division(i8 noundef %x) {
  ret i8 0
}
define i8 @tgt_cancelled_division(i8 noundef %x) {
  %d = udiv i8 1, %x
  %r = mul i8 %d, 0
  ret i8 %r
}

; expect: proved
define i64 @src_solved_for_undef(i64 %x) {
  %r = add i64 %x, undef
  ret i64 %r
}
define i64 @tgt_solved_for_undef(i64 %x) {
  ret i64 undef
}

; expect: refuted branch on poison or undef
define i8 @src_select_to_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_select_to_branch(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

; The branch shows that x is not undef, so it may be read twice afterwards.
; expect: proved
define i8 @src_defined_by_branch(i8 %x) {
  %c = icmp eq i8 %x, 7
  br i1 %c, label %a, label %b
a:
  ret i8 14
b:
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_defined_by_branch(i8 %x) {
  %r = add i8 %x, %x
  ret i8 %r
}

; expect: refuted value
define <2 x i8> @src_splat_of_undef(i1 %c) {
  %r = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> splat (i8 1)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_splat_of_undef(i1 %c) {
  %v = insertelement <2 x i1> poison, i1 %c, i32 0
  %s = shufflevector <2 x i1> %v, <2 x i1> poison, <2 x i32> zeroinitializer
  %r = select <2 x i1> %s, <2 x i8> zeroinitializer, <2 x i8> splat (i8 1)
  ret <2 x i8> %r
}
