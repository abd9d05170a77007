; The block is too large to become a variable.
; fires: glob.heap-sra
; gives: @g.f1 = internal unnamed_addr global ptr null
; gives: call ptr @malloc(i64 4)
; not if: icmp eq ptr %old => icmp ne ptr %old
; not if: %r = load i16 => %wide = load i32, ptr %field, align 2  %r = load i16
; not if: getelementptr inbounds %element, ptr %q => getelementptr %element, ptr %q
; not if: ret i16 => %same = icmp eq ptr %field, null  ret i16
; not if: i64 2064 => i64 2065
; not if: [1026 x i8] => [1013 x i8], i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8
%element = type { i32, i16, [1026 x i8] }
@g = internal global ptr null

define void @init() {
  %old = load ptr, ptr @g
  %unset = icmp eq ptr %old, null
  br i1 %unset, label %allocate, label %done
allocate:
  %p = call ptr @malloc(i64 2064)
  store ptr %p, ptr @g
  br label %done
done:
  ret void
}

define i16 @swap(i64 noundef %i, i16 %x) {
  %q = load ptr, ptr @g
  %field = getelementptr inbounds %element, ptr %q, i64 %i, i32 1
  %r = load i16, ptr %field
  store i16 %x, ptr %field
  ret i16 %r
}

declare ptr @malloc(i64)
