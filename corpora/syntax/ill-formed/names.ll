; Names that are missing, repeated or misused. Each paragraph is a module; `^` marks its fault.

define void @f() {
  %r = add i32 %y, 1
;              ^ `%y` is not defined
  ret void
}

define void @f() {
  br label %nowhere
;          ^ `%nowhere` is not defined
}

define void @f() {
  call void @g()
;           ^ `@g` is not defined
  ret void
}

define void @f(i32 %x) {
  %x = add i32 1, 1
; ^ `%x` is defined twice
  ret void
}

define void @f() {
  %2 = add i32 1, 1
  %1 = add i32 1, 1
; ^ numbers must rise: this one must be 3 or more
  ret void
}

define void @f(ptr %p) {
  %r = store i32 1, ptr %p
; ^ an instruction without a result cannot have a name
  ret void
}

define void @f(i32 %x) {
  %r = add i64 %x, 1
;              ^ `%x` is a value of type `i32`, but is used as a value of type `i64`
  ret void
}

define void @f(i32 %x) {
  br label %x
;          ^ `%x` is a value of type `i32`, but is used as a block
}

define void @f() {
  %a = add i8 %b, 1
;             ^ `%b` is a value of type `i16`, but is used as a value of type `i8`
  %b = add i16 1, 1
  ret void
}

define void @f() {
  ret void, !note !3
;                 ^ `!3` is not defined
}

!0 = !{}
!0 = !{}
;^ `!0` is defined twice

@g = global i8 0
declare void @g()
;            ^ `@g` is defined twice

@a = global ptr @b
;               ^ `@b` has type `ptr addrspace(1)`, but is used as `ptr`
@b = addrspace(1) global i8 0

@g = external global %t
;                    ^ expected a type, but no type is named `%t`

%a = type { [1 x %b] }
;^ the type `%a` contains itself
%b = type { %a }

@g = global i8 0, comdat
;                 ^ the comdat `$g` is not defined

@g = global ptr blockaddress(@f, %b)
;                                ^ `@f` has no block `%b`
declare void @f()

@a = alias i8, ptr @b
;^ the alias `@a` refers to itself
@b = alias i8, ptr @a
