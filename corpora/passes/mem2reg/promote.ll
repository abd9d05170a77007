declare void @use(ptr)

define i8 @across_branches(i1 %c, i8 %x, i8 %y) {
entry:
  %slot = alloca i8
  store i8 %x, ptr %slot
  br i1 %c, label %then, label %join
then:
  store i8 %y, ptr %slot
  br label %join
lost:
  %stale = load i8, ptr %slot
  store i8 %stale, ptr %slot
  br label %join
join:
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @counter(i8 %x) {
entry:
  %i = alloca i8
  %sum = alloca i8
  store i8 0, ptr %i
  store i8 %x, ptr %sum
  br label %loop
loop:
  %old = load i8, ptr %sum
  %flipped = xor i8 %old, 5
  store i8 %flipped, ptr %sum
  %count = load i8, ptr %i
  %next = add i8 %count, 1
  store i8 %next, ptr %i
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  %r = load i8, ptr %sum
  ret i8 %r
}

; The second lifetime starts as undef, for which %x cannot stand: it may be poison.
define i8 @second_lifetime(i8 %x) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  store i8 %x, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @address_in_another_object(i8 %x) {
  %slot = alloca i8
  %holder = alloca ptr
  store ptr %slot, ptr %holder
  %p = load ptr, ptr %holder
  store i8 %x, ptr %p
  %r = load i8, ptr %slot
  ret i8 %r
}

define i1 @keep_what_is_seen(ptr %p) {
  %passed = alloca i8
  %stored = alloca i8
  %compared = alloca i8
  %volatile = alloca i8
  %atomic = alloca i8
  call void @use(ptr %passed)
  store ptr %stored, ptr %p
  store volatile i8 1, ptr %volatile
  store atomic i8 1, ptr %atomic release, align 1
  %r = icmp eq ptr %compared, %p
  ret i1 %r
}
