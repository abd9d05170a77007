; A use of the allocation's result becomes a load of the global, which has been written again since.
; calls: @make(i1 true)
@g.f1 = internal global ptr null

define i32 @make(i1 noundef %again) {
  %p.f1 = call ptr @malloc(i64 8)
  store ptr %p.f1, ptr @g.f1
  %field = getelementptr i32, ptr %p.f1, i64 1
  %k = zext i1 %again to i32
  store i32 %k, ptr %field
  br i1 %again, label %inner, label %done
inner:
  %ignored = call i32 @make(i1 false)
  br label %done
done:
  %now = load ptr, ptr @g.f1
  %other = getelementptr i32, ptr %now, i64 1
  %r = load i32, ptr %other
  ret i32 %r
}

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
