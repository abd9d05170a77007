; Callees whose bodies are known: in the module, or in the C library.

@text = constant [4 x i8] c"abc\00"

declare void @f()
declare i32 @personality(...)
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)

define i8 @next(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

define weak i8 @replaceable(i8 %x) {
  ret i8 %x
}

define i8 @calls() {
  call void @f()
  ret i8 1
}

define i8 @spoils(ptr byval(i8) %p) {
  %v = load i8, ptr %p
  store i8 0, ptr %p
  ret i8 %v
}

; expect: proved
define i8 @src_inlined(i8 %x) {
  %r = call i8 @next(i8 %x)
  ret i8 %r
}
define i8 @tgt_inlined(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

; expect: refuted
define i8 @src_inlined_wrongly(i8 %x) {
  %r = call i8 @next(i8 %x)
  ret i8 %r
}
define i8 @tgt_inlined_wrongly(i8 %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

; expect: refuted
define i8 @src_weak(i8 %x) {
  %r = call i8 @replaceable(i8 %x)
  ret i8 %r
}
define i8 @tgt_weak(i8 %x) {
  ret i8 %x
}

; expect: proved
define i8 @src_invoked() personality ptr @personality {
  %r = invoke i8 @calls() to label %ok unwind label %pad
ok:
  ret i8 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i8 9
}
define i8 @tgt_invoked() personality ptr @personality {
  invoke void @f() to label %ok unwind label %pad
ok:
  ret i8 1
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i8 9
}

; expect: unknown landing pad
define i8 @src_handler_lost() personality ptr @personality {
  %r = invoke i8 @calls() to label %ok unwind label %pad
ok:
  ret i8 %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i8 9
}
define i8 @tgt_handler_lost() personality ptr @personality {
  call void @f()
  ret i8 1
}

; expect: unknown body of @spoils
define i8 @src_not_copied(ptr %p) {
  %r = call i8 @spoils(ptr byval(i8) %p)
  ret i8 %r
}
define i8 @tgt_not_copied(ptr %p) {
  %r = load i8, ptr %p
  store i8 0, ptr %p
  ret i8 %r
}

; expect: proved
define i64 @src_length() {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}
define i64 @tgt_length() {
  ret i64 3
}

; expect: refuted
define i64 @src_wrong_length() {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}
define i64 @tgt_wrong_length() {
  ret i64 4
}

; expect: unknown library function
define i1 @src_compared_further(ptr dereferenceable(4) %p) {
  %n = call i32 @strcmp(ptr %p, ptr @text)
  %r = icmp eq i32 %n, 0
  ret i1 %r
}
define i1 @tgt_compared_further(ptr dereferenceable(4) %p) {
  %n = call i32 @memcmp(ptr %p, ptr @text, i64 4)
  %r = icmp eq i32 %n, 0
  ret i1 %r
}

; expect: unknown library function
define i64 @src_freestanding() "no-builtins" {
  %n = call i64 @strlen(ptr @text)
  ret i64 %n
}
define i64 @tgt_freestanding() "no-builtins" {
  ret i64 3
}
