declare i32 @setjmp(ptr) returns_twice
declare void @touch(ptr)

define weak i8 @keep_weak() {
  ret i8 1
}

define i8 @keep_forbidden() noinline {
  ret i8 1
}

define i8 @keep_recursive(i8 %x) {
  %r = call i8 @keep_recursive(i8 %x)
  ret i8 %r
}

define i8 @keep_reads_null() null_pointer_is_valid {
  %r = load i8, ptr null
  ret i8 %r
}

define i8 @keep_other_target() "target-features"="+avx2" {
  ret i8 1
}

define void @keep_variable_frame(i64 %n) {
  %buffer = alloca i8, i64 %n
  call void @touch(ptr %buffer)
  ret void
}

define i32 @keep_returns_twice(ptr %p) {
  %r = call i32 @setjmp(ptr %p)
  ret i32 %r
}

define ptr @keep_own_frame() {
  %r = call ptr @llvm.frameaddress.p0(i32 0)
  ret ptr %r
}

define i8 @keep_plain() {
  ret i8 1
}

define i8 @keep_caller(ptr %p) {
  %a = call i8 @keep_weak()
  %b = call i8 @keep_forbidden()
  %c = call i8 @keep_recursive(i8 0)
  %d = call i8 @keep_reads_null()
  %e = call i8 @keep_other_target()
  call void @keep_variable_frame(i64 4)
  %f = call i32 @keep_returns_twice(ptr %p)
  %g = call ptr @keep_own_frame()
  %other_type = call i16 @keep_plain()
  %other_convention = call fastcc i8 @keep_plain()
  %bundled = call i8 @keep_plain() [ "deopt"() ]
  ret i8 %a
}
