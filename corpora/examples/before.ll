; after.ll is what LLVM 22 makes of this file:
;   opt-22 -S -passes=instcombine < before.ll > after.ll

define i32 @negate_twice(i32 %a, i32 %b) {
  %neg = sub i32 0, %b
  %diff = sub i32 %a, %neg
  ret i32 %diff
}

define i64 @distance(ptr %base, i64 %index) {
  %element = getelementptr inbounds i32, ptr %base, i64 %index
  %end = ptrtoint ptr %element to i64
  %start = ptrtoint ptr %base to i64
  %bytes = sub i64 %end, %start
  ret i64 %bytes
}

define void @clamp(ptr %slot, i32 %limit) {
  %value = load i32, ptr %slot
  %over = icmp sgt i32 %value, %limit
  %clamped = select i1 %over, i32 %limit, i32 %value
  store i32 %clamped, ptr %slot
  ret void
}
