; Values that are not whole bytes, in big-endian memory.
target datalayout = "E"

; expect: refuted memory
define void @src_other_lane(ptr %p) {
  store <3 x i2> <i2 1, i2 2, i2 3>, ptr %p
  ret void
}
define void @tgt_other_lane(ptr %p) {
  store <3 x i2> <i2 1, i2 2, i2 2>, ptr %p
  ret void
}

; A later load of the narrow type is undefined in the target.
; expect: refuted memory
define void @src_stored_as_a_byte(ptr %p) {
  store i6 27, ptr %p
  ret void
}
define void @tgt_stored_as_a_byte(ptr %p) {
  store i8 27, ptr %p
  ret void
}

; expect: unknown not specified
define i16 @src_padding_may_be_anywhere() {
  %p = alloca i16
  store i12 20, ptr %p
  %r = load i16, ptr %p
  ret i16 %r
}
define i16 @tgt_padding_may_be_anywhere() {
  ret i16 320
}

; expect: proved
define i12 @src_loaded_back(i12 %x) {
  %p = alloca i16
  store i12 %x, ptr %p
  %r = load i12, ptr %p
  ret i12 %r
}
define i12 @tgt_loaded_back(i12 %x) {
  ret i12 %x
}
