; The destructor is empty, but it is weak.
; needs link-time replacement: a @destroy with effects, then @register() and exit.
@object = global i8 0

define weak void @destroy(ptr %this) {
  ret void
}

define void @register() {
  ret void
}

declare i32 @__cxa_atexit(ptr, ptr, ptr)
