; Blocks, numbering with gaps, forward references and unreachable code.

@targets = constant [2 x ptr] [ptr blockaddress(@jump, %7), ptr blockaddress(@jump, %"the end")]

define i32 @numbered(i32, i32 %5) {
  add i32 %0, %5
  br label %10
10:
  %11 = phi i32 [ %7, %6 ], [ %20, %10 ]
  %20 = add i32 %11, 1
  %"20" = icmp eq i32 %20, 0 /* A quoted number is a name. */
  br i1 %"20", label %21, label %10

  ret i32 %20
  uselistorder i32 %20, { 2, 0, 1 }
}

define float @cases(i8 %x) {
entry:
  switch i8 %x, label %-1 [
    i8 0, label %a.b$c
    i8 -1, label %a.b$c
  ]
a.b$c:
  %same = phi nsz float [ 1.0, %entry ], [ 1.0, %entry ], [ %self, %dead ], !note !{}
  ret float %same
-1:
  switch i8 %x, label %"2nd" []
2nd:
  unreachable
dead:
  %none = phi i8
  %self = fadd float %self, %same
  br label %a.b$c
}

define void @jump(ptr %to) {
  indirectbr ptr %to, [label %7, label %"the end"]
7:
  %out = callbr i32 asm sideeffect "jmp ${1:l}", "=r,!i"() #0
      to label %"the end" [label %7]
"the end":
  ret void
}

attributes #0 = { nounwind }
