declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @may_hang(i8) memory(none) nounwind
declare i8 @may_unwind(i8) memory(none) willreturn
declare i8 @writes(ptr) memory(argmem: write) nounwind willreturn

define i8 @chain(i8 %x, i8 %y, ptr %p) {
  %slot = alloca i8
  %a = load i8, ptr %p
  %b = udiv i8 %a, %y
  %c = call i8 @llvm.umax.i8(i8 %b, i8 %x)
  %d = call i8 @pure(i8 %c)
  ret i8 %x
}

define i8 @phi_cycle(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ %x, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %i
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %next
}

define i8 @unreachable_blocks(i8 %x) {
entry:
  br label %exit
lost:
  %self = add i8 %self, 1
  switch i8 %self, label %lost [ i8 0, label %exit  i8 1, label %exit ]
exit:
  %r = phi i8 [ %self, %lost ], [ %x, %entry ], [ %self, %lost ]
  ret i8 %r
}

define void @keep_effects(i8 %x, i1 %c, ptr %p) {
  %hang = call i8 @may_hang(i8 %x)
  %unwind = call i8 @may_unwind(i8 %x)
  %write = call i8 @writes(ptr %p)
  %bundle = call i8 @pure(i8 %x) [ "deopt"() ]
  %volatile = load volatile i8, ptr %p
  %atomic = load atomic i8, ptr %p acquire, align 1
  %old = atomicrmw add ptr %p, i8 1 monotonic
  %asm = call i8 asm sideeffect "", "=r"() memory(none) nounwind willreturn
  call void @llvm.assume(i1 %c)
  ret void
}

define void @keep_endless_loop() {
entry:
  br label %loop
loop:
  br label %loop
}

define void @keep_optnone(i8 %x) noinline optnone {
  %a = add i8 %x, 1
  ret void
}
