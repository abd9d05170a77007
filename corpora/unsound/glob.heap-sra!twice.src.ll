; A use of the allocation's result becomes a load of the global, which has been written again since.
; calls: @make(i1 true)
@g = internal global ptr null

define i32 @make(i1 noundef %again) {
  %p = call ptr @malloc(i64 16)
  store ptr %p, ptr @g
  %field = getelementptr { i32, i32 }, ptr %p, i64 1, i32 1
  %k = zext i1 %again to i32
  store i32 %k, ptr %field
  br i1 %again, label %inner, label %done
inner:
  %ignored = call i32 @make(i1 false)
  br label %done
done:
  %r = load i32, ptr %field
  ret i32 %r
}

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
