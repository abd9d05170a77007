; Attributes and metadata that do not fit what they describe. Each paragraph is a module; `^` marks its fault.

declare void @f(i32 nonnull)
;^ `nonnull` does not apply to the type `i32`

declare noundef void @f()
;^ `noundef` does not apply to the type `void`

declare void @f(ptr nounwind)
;^ `nounwind` does not apply to a parameter

declare byval(i8) ptr @f()
;^ `byval` does not apply to a result

declare void @f() nonnull
;                 ^ `nonnull` does not apply to a function

declare void @f() nocapture
;                 ^ `nocapture` does not apply to a function

declare void @f(i32 range(i8 0, 1))
;^ `range(i8 0, 1)` does not apply to the type `i32`

declare void @f(i8 range(i8 1, 1))
;^ the bounds of `range(i8 1, 1)` must differ, unless both are 0

declare void @f(i8 range(i8 0, 256))
;                              ^ this bound does not fit in `i8`

declare void @f(i32 nofpclass(nan))
;^ `nofpclass` does not apply to the type `i32`

declare void @f(ptr align 6)
;^ the alignment 6 is not a power of two

declare void @f(ptr dereferenceable(0))
;^ `dereferenceable` needs a number above zero

%t = type opaque
declare void @f(ptr byval(%t))
;^ the type of `byval(%t)` has no size

declare i8 @f(i32 returned)
;^ a `returned` parameter has type `i32`, but the result has type `i8`

declare i8 @f(i8 returned, i8 returned)
;^ only one parameter can be `returned`

define void @f(i32 %x, ptr %p) {
  call void %p(i32 align 4 %x)
; ^ `align` does not apply to the type `i32`
  ret void
}

define void @f(ptr %p) {
  %r = load i8, ptr %p, !range !{i8 1}
; ^ `!range` takes pairs of `i8` constants
  ret void
}

define void @f(ptr %p) {
  %r = load i8, ptr %p, !range !{i16 1, i16 2}
; ^ `!range` takes pairs of `i8` constants
  ret void
}

define void @f(ptr %p) {
  %r = load i8, ptr %p, !range !{i8 0, i8 0}
; ^ the bounds of a `!range` must differ
  ret void
}

define void @f(ptr %p) {
  %r = load i8, ptr %p, !nonnull !{}
; ^ `!nonnull` does not apply to `load` of type `i8`
  ret void
}

define void @f(ptr %p) {
  %r = load ptr, ptr %p, !align !{i64 3}
; ^ the alignment 3 is not a power of two
  ret void
}

define void @f(ptr %p) {
  %r = load ptr, ptr %p, !dereferenceable !{i32 4}
; ^ `!dereferenceable` takes one `i64` constant
  ret void
}
