source_filename = "<stdin>"

@g10.body = internal unnamed_addr global [16 x i8] undef

define i32 @f0(i32 %0) local_unnamed_addr {
entry:
  call void @notify(i32 %0)
  %t21 = load i32, ptr getelementptr inbounds nuw (i8, ptr @g10.body, i64 4), align 1
  ret i32 %t21
}

define void @f3(i32 %x, i64 %0) local_unnamed_addr {
entry:
  %t13 = getelementptr { i32, i32 }, ptr @g10.body, i64 %0, i32 1
  store i32 %x, ptr %t13, align 1
  ret void
}

declare void @notify(i32) local_unnamed_addr
