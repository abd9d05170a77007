; fires: glob.unused
; lacks: internal
; lacks: linkonce_odr
; gives: @exported
; gives: @replaceable
@exported = global i8 1
@replaceable = weak global i8 1
@ring.a = internal global ptr @ring.b
@ring.b = internal global ptr @ring.a

define linkonce_odr void @spin() {
  call void @spin()
  ret void
}

define i8 @get() {
  %r = load i8, ptr @exported
  ret i8 %r
}
