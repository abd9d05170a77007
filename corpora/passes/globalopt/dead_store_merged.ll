; The second store may be to another object, so it stays.
; fires: glob.dead-store
; gives: store i8 2, ptr %p
; lacks: store i8 1
@g = internal global i8 0

define void @f(i1 noundef %c, ptr %other) {
  store i8 1, ptr @g
  %p = select i1 %c, ptr @g, ptr %other
  store i8 2, ptr %p
  ret void
}
