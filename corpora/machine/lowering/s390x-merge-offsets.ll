; What the merging rules of SystemZ match.

@words = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4

define i64 @load_if(i64 %x, i64 %y, ptr %p) {
  %loaded = load i64, ptr %p
  %c = icmp slt i64 %x, %y
  %r = select i1 %c, i64 %loaded, i64 %y
  ret i64 %r
}

define i64 @load_unless(i32 %x, i32 %y, ptr %p) {
  %loaded = load i32, ptr %p
  %c = icmp ule i32 %x, %y
  %chosen = select i1 %c, i32 %y, i32 %loaded
  %r = sext i32 %chosen to i64
  ret i64 %r
}

define i64 @number_if(i64 %x, i64 %y, ptr %p) {
  %c = icmp slt i64 %x, %y
  %r = select i1 %c, i64 -9, i64 %y
  ret i64 %r
}

define i64 @number_unless(i64 %x, i64 %y, ptr %p) {
  %c = icmp ult i64 %x, 77
  %r = select i1 %c, i64 %y, i64 -9
  ret i64 %r
}

define i32 @offset(i32 %x) {
  %at = getelementptr i32, ptr @words, i64 2
  call void @set(ptr %at, i32 %x)
  ret i32 %x
}

define void @set(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}
