; fires: glob.const
; gives: ret i32 131073
; gives: ret i16 9
; gives: ret i8 0
; gives: @table = internal unnamed_addr constant
@target = internal global i16 9
@record = internal global { [2 x i16], ptr } { [2 x i16] [i16 1, i16 2], ptr @target }
@table = internal global [2 x i16] [i16 1, i16 2]
@zeros = internal global [9 x i8] zeroinitializer

define i32 @across_members() {
  %r = load i32, ptr @table, align 2
  ret i32 %r
}

define i16 @through_pointer() {
  %p = load ptr, ptr getelementptr (i8, ptr @record, i64 8)
  %r = load i16, ptr %p
  ret i16 %r
}

define i16 @unknown_place(i64 %i) {
  %p = getelementptr i16, ptr @table, i64 %i
  %r = load i16, ptr %p
  ret i16 %r
}

define i8 @any_zero(i64 %i) {
  %p = getelementptr i8, ptr @zeros, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}
