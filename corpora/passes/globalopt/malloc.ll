; fires: glob.malloc
; gives: @g.body = internal unnamed_addr global i32 undef, align 16
; gives: @g.init = internal unnamed_addr global i1 false
; lacks: call ptr @malloc
; not if: i64 4 => i64 2048
; not if: i64 4 => i64 %size
; not if: icmp eq ptr %old => icmp ne ptr %old
; not if: %unset = => call void @use(ptr null)  %unset =
; not if: store ptr %p, ptr @g => call void @use(ptr null)  store ptr %p, ptr @g
; not if: store ptr %p, ptr @g => store ptr %p, ptr @g  call void @use(ptr %p)
; not if: ret i32 %r => call void @use(ptr %q)  ret i32 %r
; not if: ret i32 %r => store ptr null, ptr @g  ret i32 %r
; not if: ret i32 %r => %negative = icmp slt ptr %q, null  ret i32 %r
; not if: ret i32 %r => %next = getelementptr i8, ptr %q, i64 1  %none = icmp eq ptr %next, null  ret i32 %r
; not if: @swap(i32 %x) { => @swap(i32 %x) null_pointer_is_valid {
; not if: @g = internal => @g = internal thread_local
@g = internal global ptr null

define void @init(i64 %size) {
  %old = load ptr, ptr @g
  %unset = icmp eq ptr %old, null
  br i1 %unset, label %allocate, label %done
allocate:
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  store ptr %p, ptr @g
  br label %done
done:
  ret void
}

define i32 @swap(i32 %x) {
  %q = load ptr, ptr @g
  %r = load i32, ptr %q
  store i32 %x, ptr %q
  ret i32 %r
}

declare ptr @malloc(i64)
declare void @use(ptr)
