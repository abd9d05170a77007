; fires: glob.local
; gives: alloca i32, align 16
; lacks: @g =
; not if: norecurse => nounwind
; not if: store i32 %x, ptr @g => store i8 0, ptr @g
; not if: br i1 %c => %early = load i32, ptr getelementptr (i8, ptr @g, i64 0)  br i1 %c
; not if: entry: => entry: %early = load i32, ptr @g
; not if: declare => define i32 @peek() { %r = load i32, ptr @g  ret i32 %r }  declare
; not if: declare void @tick() => declare void @tick() returns_twice
; not if: @g = => target datalayout = "A5"  @g =
@g = internal global i32 7, align 16

define i32 @f(i32 %x, i1 noundef %c) norecurse {
entry:
  store i32 %x, ptr @g
  br i1 %c, label %more, label %done
more:
  call void @tick()
  br label %done
done:
  %r = load i32, ptr @g
  ret i32 %r
}

declare void @tick()
