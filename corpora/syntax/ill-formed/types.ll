; Operands, constants and globals of the wrong type or shape. Each paragraph is a module; `^` marks its fault.

define void @f() {
  %r = add float 1.0, 1.0
; ^ `add` takes integers, not `float`
  ret void
}

define void @f(i32 %x) {
  %r = fneg i32 %x
; ^ `fneg` takes floats, not `i32`
  ret void
}

define void @f(ptr %p) {
  %r = fcmp oeq ptr %p, %p
; ^ `fcmp` takes floats, not `ptr`
  ret void
}

define void @f(i32 %x) {
  %r = xor nsw i32 %x, 1
; ^ `xor` does not take the flag `nsw`
  ret void
}

define void @f(i32 %x) {
  %r = select nnan i1 true, i32 %x, i32 1
; ^ `select` of type `i32` does not take the flag `nnan`
  ret void
}

define void @f(i32 %x) {
  %r = select i1 true, i32 %x, i8 1
; ^ the last operand has type `i8`, but `i32` is expected
  ret void
}

define void @f(i32 %x) {
  %r = select <2 x i1> undef, i32 %x, i32 1
; ^ `<2 x i1>` cannot be the condition of a `select` of `i32`
  ret void
}

define void @f(i32 %x) {
  %r = zext i32 %x to i32
; ^ `zext` cannot turn `i32` into `i32`
  ret void
}

define void @f(<2 x i8> %v) {
  %r = trunc <2 x i8> %v to i4
; ^ `trunc` cannot turn `<2 x i8>` into `i4`
  ret void
}

define void @f() {
  %r = fpext half 1.0 to bfloat
; ^ `fpext` cannot turn `half` into `bfloat`
  ret void
}

define void @f(ptr %p) {
  %r = bitcast ptr %p to i64
; ^ `bitcast` cannot turn `ptr` into `i64`
  ret void
}

define void @f(ptr %p) {
  %r = ptrtoaddr ptr %p to i32
; ^ `ptrtoaddr` cannot turn `ptr` into `i32`
  ret void
}

define void @f(i32 %x) {
  %r = extractelement i32 %x, i32 0
; ^ `extractelement` takes a vector, not `i32`
  ret void
}

define void @f(<2 x i8> %v) {
  %r = insertelement <2 x i8> %v, i32 1, i32 0
; ^ the element has type `i32`, but `i8` is expected
  ret void
}

define void @f(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>
; ^ the mask picks lane 4, but the last is 3
  ret void
}

define void @f(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i8> %v
; ^ the mask must be a vector of `i32`, not `<2 x i8>`
  ret void
}

define void @f() {
  %r = extractvalue [2 x i8] undef, 2
;                   ^ these indices lead to no member of `[2 x i8]`
  ret void
}

define void @f(i32 %x) {
  %r = insertvalue { i8 } undef, i32 %x, 0
; ^ the member has type `i32`, but `i8` is expected
  ret void
}

define void @f(i32 %x, ptr %p) {
  %r = getelementptr { i8 }, ptr %p, i32 0, i32 %x
; ^ an index into the struct `{ i8 }` must be a constant `i32`
  ret void
}

define void @f(ptr %p) {
  %r = getelementptr { i8 }, ptr %p, i32 0, i32 1
; ^ the struct `{ i8 }` has no field 1
  ret void
}

define void @f(ptr %p) {
  %r = getelementptr i8, ptr %p, i32 0, i32 0
; ^ there are too many indices: `i8` has no members
  ret void
}

define void @f(<2 x i8> %v) {
  %r = getelementptr i8, <3 x ptr> undef, <2 x i8> %v
; ^ the vectors of a `getelementptr` differ in length
  ret void
}

%t = type opaque
define void @f(ptr %p) {
  %r = load { %t }, ptr %p, align 1
; ^ `load` needs a type with a size, which `{ %t }` is not
  ret void
}

define void @f() {
  %r = alloca void
; ^ `alloca` needs a type with a size, which `void` is not
  ret void
}

define void @f(i32 %x) {
  store i32 1, i32 %x
; ^ the address of a `store` must be a pointer, not `i32`
  ret void
}

define void @f(ptr %p) {
  store i32 1, ptr %p, align 3
; ^ the alignment 3 is not a power of two
  ret void
}

define void @f(ptr %p) {
  store atomic i32 1, ptr %p acquire, align 4
; ^ a `store` cannot have the ordering `acquire`
  ret void
}

define void @f(ptr %p) {
  call void (i32) %p()
; ^ the type `void (i32)` takes 1 argument, but this call passes 0
  ret void
}

define void @f(i32 %x, ptr %p) {
  call void (i8, ...) %p(i32 %x)
; ^ an argument has type `i32`, but `i8` is expected
  ret void
}

define void @f(i32 %x) {
  ret i32 %x
; ^ this returns `i32`, but the function returns `void`
}

@g = global [2 x i8] [i8 1]
;^ a constant of type `[2 x i8]` needs 2 members, but has 1

@g = global { i8 } { i16 1 }
;^ a member of this constant has type `i16`, but `i8` is expected

@g = global [1 x i16] c"a"
;^ a string cannot have type `[1 x i16]`

@g = global i8 trunc (ptr @g to i8)
;^ `trunc` cannot turn `ptr` into `i8`

declare internal void @f()
;^ a function that is only declared cannot have the linkage `internal`

%a = type target("t", %b)
;                     ^ `%b` is no struct, so it must be defined before use
%b = type [1 x i8]
