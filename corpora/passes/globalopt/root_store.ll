; fires: glob.root-store
; lacks: @g =
; lacks: call
; not if: store ptr %inside => store ptr %argument
; not if: %block = call ptr @malloc(i64 8) => %block = load ptr, ptr %argument
; not if: i64 4 => i64 %i
; not if: ret void => store ptr %block, ptr %argument  ret void
; not if: @malloc(i64 8) => @malloc(i64 8) nobuiltin
@g = internal global ptr null

define void @f(ptr %argument, i64 %i) {
  %block = call ptr @malloc(i64 8)
  %inside = getelementptr i8, ptr %block, i64 4
  store ptr %inside, ptr @g
  ret void
}

declare ptr @malloc(i64)
