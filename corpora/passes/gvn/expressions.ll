declare void @use(i8)
declare i8 @get()
declare i8 @pure(i8) memory(none) nounwind willreturn

define i8 @flags_are_intersected(i8 %x, i8 %y) {
  %a = add nsw nuw i8 %x, %y
  call void @use(i8 %a)
  %b = add nuw i8 %y, %x
  ret i8 %b
}

define ptr @inbounds_implies_nusw(ptr %p, i64 %i, ptr %out) {
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  store ptr %a, ptr %out
  %b = getelementptr nusw i8, ptr %p, i64 %i
  ret ptr %b
}

define i1 @mirrored(i8 %x, i8 %y) {
  %a = icmp samesign ult i8 %x, %y
  %b = icmp ugt i8 %y, %x
  ret i1 %b
}

define i8 @attributes_are_intersected(i8 noundef %x) {
  %a = call range(i8 0, 4) i8 @llvm.ctpop.i8(i8 %x)
  %b = call i8 @llvm.ctpop.i8(i8 %x)
  %c = call range(i8 0, 4) i8 @pure(i8 %b)
  %d = call i8 @pure(i8 %b)
  ret i8 %d
}

define i8 @phis(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi i8 [ %x, %entry ], [ %y, %then ]
  %b = phi i8 [ %x, %entry ], [ %y, %then ]
  %same = phi i8 [ %x, %entry ], [ %x, %then ]
  call void @use(i8 %same)
  call void @use(i8 %a)
  ret i8 %b
}

define i8 @keep_siblings(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = add i8 %x, 1
  ret i8 %a
else:
  %b = add i8 %x, 1
  ret i8 %b
}

define i8 @keep_different_operations(i8 %x, i8 %y) {
  %a = sub i8 %x, %y
  %b = sub i8 %y, %x
  %less = icmp ult i8 %x, %y
  %more = icmp ult i8 %y, %x
  %first = call i8 @get()
  %second = call i8 @get()
  %one = call i8 @pure(i8 %x) convergent
  %other = call i8 @pure(i8 %x) convergent
  ret i8 %b
}
