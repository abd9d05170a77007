; The flag is read at the comparison, not where the pointer was loaded.
; calls: @test()
@g = internal global ptr null

define void @init() {
  %old = load ptr, ptr @g
  %unset = icmp eq ptr %old, null
  br i1 %unset, label %allocate, label %done
allocate:
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @g
  br label %done
done:
  ret void
}

define i1 @test() {
  %p = load ptr, ptr @g
  call void @init()
  %r = icmp eq ptr %p, null
  ret i1 %r
}

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
