; fires: glob.atexit
; gives: ret i32 0
; not if: define linkonce_odr => define weak
; not if: define internal => define linkonce
; not if: %unused = load i8, ptr %this => store i8 0, ptr %this
; not if: %unused = load => %unused = load volatile
; not if: %unused = load i8, ptr %this => call void @destroy(ptr %this)
; not if: %unused = load i8, ptr %this => br label %next  next:
; not if: declare => !llvm.module.flags = !{!0}  !0 = !{i32 1, !"SemanticInterposition", i32 1}  declare
@object = global i8 0

define linkonce_odr void @destroy(ptr %this) {
  call void @base(ptr %this)
  ret void
}

define internal void @base(ptr %this) {
  %unused = load i8, ptr %this
  ret void
}

define i32 @register() {
  %status = call i32 @__cxa_atexit(ptr @destroy, ptr @object, ptr null)
  ret i32 %status
}

declare i32 @__cxa_atexit(ptr, ptr, ptr)
