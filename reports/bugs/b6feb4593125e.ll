
@g10 = internal global ptr null

define i32 @f0(i32 %0) {
entry:
  %t14 = load ptr, ptr @g10
  call void @notify(i32 %0)
  %t20 = getelementptr { i32, i32 }, ptr %t14, i8 0, i32 1
  %t21 = load i32, ptr %t20, align 1
  ret i32 %t21
}

define void @f3(i32 %x, i64 %0) {
entry:
  %t11 = call ptr @malloc(i64 16)
  %t13 = getelementptr { i32, i32 }, ptr %t11, i64 %0, i32 1
  store i32 %x, ptr %t13, align 1
  store ptr %t11, ptr @g10
  ret void
}

declare noalias ptr @malloc(i64) #0

declare void @notify(i32)

attributes #0 = { allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc" }
