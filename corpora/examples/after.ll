; ModuleID = '<stdin>'
source_filename = "<stdin>"

define i32 @negate_twice(i32 %a, i32 %b) {
  %diff = add i32 %a, %b
  ret i32 %diff
}

define i64 @distance(ptr %base, i64 %index) {
  %element.idx = shl nsw i64 %index, 2
  ret i64 %element.idx
}

define void @clamp(ptr %slot, i32 %limit) {
  %value = load i32, ptr %slot, align 4
  %clamped = call i32 @llvm.smin.i32(i32 %value, i32 %limit)
  store i32 %clamped, ptr %slot, align 4
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
