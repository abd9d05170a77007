; fires: glob.sra
; gives: @g.0 = internal unnamed_addr global i8 1, align 16
; gives: @g.2 = internal unnamed_addr global [2 x i16] [i16 3, i16 4], align 8
; lacks: @g.1
; not if: and i64 %i, 1 => and i64 %i, 3
; not if: and i64 %i, 1 => add i64 %i, 0
; not if: %r = load i8, ptr @g => %wide = load i64, ptr @g  %r = trunc i64 %wide to i8
; not if: ret void => call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 1, i1 false)  ret void
; not if: ret void => %c = icmp eq ptr %p, @g  ret void
; not if: @g = => target triple = "i386-linux-gnu"  @g =
%record = type { i8, i32, [2 x i16], i32 }
@g = internal global %record { i8 1, i32 2, [2 x i16] [i16 3, i16 4], i32 5 }, align 16

define void @set(i8 %x, i16 %y, i64 noundef %i) {
  store i8 %x, ptr @g
  %index = and i64 %i, 1
  %p = getelementptr inbounds %record, ptr @g, i64 0, i32 2, i64 %index
  store i16 %y, ptr %p
  ret void
}

define i8 @first() {
  %r = load i8, ptr @g
  ret i8 %r
}

define i16 @last() {
  %r = load i16, ptr getelementptr inbounds (i8, ptr @g, i64 10)
  ret i16 %r
}
