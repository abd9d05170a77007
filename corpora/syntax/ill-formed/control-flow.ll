; Blocks, phis and uses that break SSA form. Each paragraph is a module; `^` marks its fault.

define void @f() {
entry:
  br label %entry
; ^ nothing may branch to the entry block
}

define void @f(i32 %x) {
  br i32 %x, label %a, label %a
; ^ the condition has type `i32`, but `i1` is expected
a:
  ret void
}

define void @f(i32 %x) {
  switch i32 %x, label %a [ i32 -1, label %a i32 4294967295, label %a ]
; ^ this `switch` has the case -1 twice
a:
  ret void
}

define void @f() {
  %r = add i32 %r, 1
; ^ `%r` is not defined on every path to this use
  ret void
}

define void @f() {
  br i1 true, label %a, label %b
a:
  %r = add i32 1, 1
  br label %b
b:
  %s = add i32 %r, 1
; ^ `%r` is not defined on every path to this use
  ret void
}

define void @f() {
  br label %a
a:
  %r = phi i32 [ %r, %0 ]
; ^ `%r` is not defined on every path to this use
  ret void
}

define void @f() {
  br label %a
a:
  fence seq_cst
  %r = phi i32 [ 1, %0 ]
; ^ a `phi` must stand before the other instructions of its block
  ret void
}

define void @f() {
  br label %a
a:
  %r = phi i32 [ 1, %a ]
; ^ this `phi` has an entry for `%a`, which is no predecessor
  ret void
}

define void @f() {
  br label %a
dead:
  br label %a
a:
  %r = phi i32 [ 1, %0 ]
; ^ this `phi` has no entry for the predecessor `%dead`
  ret void
}

define void @f() {
  br i1 true, label %a, label %a
a:
  %r = phi i32 [ 1, %0 ]
; ^ this `phi` needs one entry for each edge from `%0`
  ret void
}

define void @f() {
  br i1 true, label %a, label %a
a:
  %r = phi i32 [ 1, %0 ], [ 2, %0 ]
; ^ this `phi` has different values for `%0`
  ret void
}

define void @f(ptr %p) personality ptr null {
  %r = invoke i32 %p() to label %a unwind label %pad
pad:
  %l = landingpad i8 cleanup
  br label %a
a:
  %s = add i32 %r, 1
; ^ `%r` is not defined on every path to this use
  ret void
}
