; fires: glob.bool
; gives: @g = internal unnamed_addr global i1 false
; gives: i32 42, i32 7
; not if: store i32 42 => store i32 %x
; not if: store i32 7 => store i32 8
; not if: store i32 42 => store i8 42
; not if: %r = load i32, ptr @g => %byte = load i8, ptr @g  %r = zext i8 %byte to i32
; not if: %r = load i32, ptr @g => %r = load atomic i32, ptr @g monotonic, align 4
; not if: store i32 42 => store i32 ptrtoint (ptr @mine to i32)
@g = internal global i32 7
@mine = thread_local global i8 0

define void @set(i32 %x) {
  store i32 42, ptr @g
  ret void
}

define void @clear() {
  store i32 7, ptr @g
  ret void
}

; The copy is of the bit as it was before the call.
define void @preserve() {
  %saved = load i32, ptr @g
  call void @tick()
  store i32 %saved, ptr @g
  ret void
}

define i32 @get() {
  %r = load i32, ptr @g
  ret i32 %r
}

declare void @tick()
