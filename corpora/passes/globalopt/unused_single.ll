; fires: glob.unused
; not if: internal => weak_odr
; not if: ret i8 0 => store volatile i8 0, ptr @g  ret i8 0
; not if: @other = global ptr null => @other = global ptr @g
; not if: @other = global ptr null => !named = !{!0}  !0 = !{ptr @g}
; not if: @other = global ptr null => @llvm.used = appending global [1 x ptr] [ptr @g], section "llvm.metadata"
; not if: i8 1 => i8 1, comdat($c)  $c = comdat any  @member = global i8 0, comdat($c)
@other = global ptr null
@g = internal global i8 1

define i8 @get() {
  ret i8 0
}
