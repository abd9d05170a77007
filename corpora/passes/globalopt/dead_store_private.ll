; No leak checker sees a private variable, so it is no root.
; fires: glob.dead-store
; not if: private => internal
; not if: private global ptr null => internal global { i8, [2 x { <2 x ptr> }] } zeroinitializer
@g = private global ptr null

define void @keep(ptr %p) {
  store ptr %p, ptr @g
  ret void
}
