; fires: glob.unnamed
; gives: @g = internal unnamed_addr global
; not if: internal => weak
; not if: internal => internal externally_initialized
; not if: %old = load => %old = load volatile
; not if: ret i8 => %same = icmp eq ptr %p, @g  ret i8
; not if: ret i8 => store ptr @g, ptr %p  ret i8
; not if: ret i8 => %address = ptrtoint ptr @g to i64  ret i8
; not if: ret i8 => store i64 ptrtoint (ptr @g to i64), ptr %p  ret i8
; not if: ret i8 => call void @use(ptr @g)  ret i8
; not if: ret i8 => %either = select i1 true, ptr @g, ptr %p  call void @use(ptr %either)  ret i8
; not if: ret i8 => atomicrmw add ptr @g, i8 1 monotonic  ret i8
; not if: declare => @holder = global ptr @g  declare
; not if: declare => @alias = alias i8, ptr @g  declare
; not if: ptr %p) { => ptr %p) noinline optnone {
@g = internal global i8 0

define i8 @swap(i8 %x, ptr %p) {
  %old = load i8, ptr @g
  store i8 %x, ptr @g
  ret i8 %old
}

declare void @use(ptr)
