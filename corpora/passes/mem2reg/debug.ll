; Each join starts with a record, or with a store that gets one.
define i8 @records_at_joins(i1 noundef %c, i1 noundef %d) {
entry:
  %a = alloca i8
  %b = alloca i8
  store i8 0, ptr %a
  br i1 %c, label %set, label %first
set:
  store i8 1, ptr %a
  br label %first
first:
    #dbg_declare(ptr %b, !0, !DIExpression(), !0)
  br i1 %d, label %reset, label %second
reset:
  store i8 2, ptr %a
  br label %second
second:
  store i8 3, ptr %b
  %r = load i8, ptr %a
  ret i8 %r
}

!0 = !{}
