; fires: glob.malloc
; gives: @g.body.1 = internal unnamed_addr global i32 8
; lacks: @start
; not if: define internal => define
; not if: call void @allocate() => call void @allocate()  call void @allocate()
; not if: br label %done => br i1 false, label %again, label %done
@g = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define internal void @start() {
  br label %again
again:
  call void @allocate()
  br label %done
done:
  ret void
}

define private void @allocate() {
  %p = call ptr @malloc(i64 8)
  %second = getelementptr inbounds i32, ptr %p, i64 1
  store i32 8, ptr %second
  store ptr %p, ptr @g
  ret void
}

define void @reset() {
  store ptr null, ptr @g
  ret void
}

define i32 @swap(i32 %x) {
  %p = load ptr, ptr @g
  %second = getelementptr inbounds i32, ptr %p, i64 1
  %r = load i32, ptr %second
  store i32 %x, ptr %second
  ret i32 %r
}

define [4 x i1] @tests() {
  %p = load ptr, ptr @g
  %ule = icmp ule ptr %p, null
  %ugt = icmp ult ptr null, %p
  %uge = icmp uge ptr %p, null
  %ult = icmp ult ptr %p, null
  %a = insertvalue [4 x i1] poison, i1 %ule, 0
  %b = insertvalue [4 x i1] %a, i1 %ugt, 1
  %c = insertvalue [4 x i1] %b, i1 %uge, 2
  %r = insertvalue [4 x i1] %c, i1 %ult, 3
  ret [4 x i1] %r
}

declare ptr @malloc(i64)
