; Calls: variadic, indirect, with bundles, to assembly, and to intrinsics that are not declared.

declare i32 @print(ptr, ...)
declare coldcc float @rare()

define i32 @calls(ptr %callee, i32 %x, i8 %y) {
  %1 = call i32 (ptr, ...) @print(ptr null, i32 signext %x, double 1.0)
  %2 = notail call nnan coldcc float @rare()
  tail call void %callee() [ "deopt"(i32 %x, ptr @print), "empty"() ]
  call i32 @print(ptr null)
  %4 = call i32 asm sideeffect alignstack inteldialect "mov $0, $1 ; \22", "=r,r"(i32 %x)
  call void @llvm.assume(i1 true) [ "align"(ptr %callee, i64 8) ]
  %5 = call i32 @llvm.umax(i32 %x, i32 1)
  %6 = call i8 @llvm.umax(i8 %y, i8 1)
  %7 = call i64 @llvm.read_register.i64(metadata !{!"sp"})
  %8 = va_arg ptr %callee, i32
  ret i32 %8
}

define i32 @forward(ptr %format, ...) {
  %result = musttail call i32 (ptr, ...) @print(ptr %format, ...)
  ret i32 %result
}
