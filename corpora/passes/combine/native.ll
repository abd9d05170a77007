; The rewrites of `combine` that are not rules. Each function is named after the one that it fires.

%record = type { i8, i32, [4 x i16] }

define i32 @sel.phi(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i1 [ true, %then ], [ false, %entry ]
  %r = select i1 %p, i32 %x, i32 %y
  ret i32 %r
}

define i32 @sel.phi.variable(i1 %c, i1 %d, i32 %x, i32 %y, i32 %z) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi i1 [ %d, %then ], [ false, %entry ]
  %q = phi i32 [ %y, %then ], [ %z, %entry ]
  %r = select i1 %p, i32 %x, i32 %q
  ret i32 %r
}

define i32 @sel.eq-true(i32 %x, i32 noundef %y) {
  %c = icmp eq i32 %x, %y
  %t = udiv i32 %x, %y
  %r = select i1 %c, i32 %t, i32 1
  ret i32 %r
}

define i32 @sel.eq-false(i32 %x) {
  %c = icmp eq i32 %x, 3
  %f = mul i32 %x, 7
  %r = select i1 %c, i32 21, i32 %f
  ret i32 %r
}

define <4 x i8> @sel.dead-lanes(<4 x i8> %x, <4 x i8> %y, i8 %e) {
  %t = insertelement <4 x i8> %x, i8 %e, i32 1
  %r = select <4 x i1> <i1 true, i1 false, i1 true, i1 false>, <4 x i8> %t, <4 x i8> %y
  ret <4 x i8> %r
}

define <2 x i8> @sel.dead-lanes.constant(<2 x i8> %x) {
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i8> %x, <2 x i8> <i8 1, i8 2>
  ret <2 x i8> %r
}

define <4 x i8> @sel.shuffle(<4 x i8> %x, <4 x i8> %y) {
  %r = select <4 x i1> <i1 true, i1 false, i1 undef, i1 false>, <4 x i8> %x, <4 x i8> %y
  ret <4 x i8> %r
}

define ptr @gep.const-offset(ptr %p) {
  %r = getelementptr inbounds nuw %record, ptr %p, i32 1, i32 2, i64 3
  ret ptr %r
}

define ptr @gep.const-offset.backwards(ptr %p) {
  %r = getelementptr inbounds [4 x i16], ptr %p, i64 -1, i64 1
  ret ptr %r
}

define <2 x i8> @combine.fold() {
  %r = mul <2 x i8> <i8 2, i8 3>, <i8 4, i8 poison>
  ret <2 x i8> %r
}

define i1 @combine.commute(i8 %x) {
  %r = icmp slt i8 5, %x
  ret i1 %r
}
