; target: hexagon
@g = global [4 x i32] zeroinitializer
@h = global [4 x i32] zeroinitializer
declare void @use(i32)

; A packet reads old values, unless it says `.new`.

; expect: proved
define i64 @swap(i64 %x) {
  %r = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 32)
  ret i64 %r
}
;| { r0 = r1; r1 = r0; jumpr r31 }

; expect: refuted value
define i32 @not_one_after_the_other(i32 %x) {
  %y = add i32 %x, 1
  %r = shl i32 %y, 1
  ret i32 %r
}
;| { r1 = add(r0,#1); r0 = asl(r1,#1); jumpr r31 }

; expect: proved
define i32 @new_predicate(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}
;| { p0 = cmp.eq(r0,#0); if (p0.new) r0 = r1; jumpr r31 }

; expect: refuted value
define i32 @old_predicate(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}
;| { p0 = cmp.eq(r0,#0); if (p0) r0 = r1; jumpr r31 }

; expect: refuted value
define i32 @two_compares_give_their_conjunction(i32 %x, i32 %y) {
  %c = icmp eq i32 %y, 0
  %r = zext i1 %c to i32
  ret i32 %r
}
;| { p0 = cmp.eq(r0,#0); p0 = cmp.eq(r1,#0) }
;| { r0 = mux(p0,#1,#0); jumpr r31 }

; expect: proved
define void @new_value(ptr %p, i32 %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  ret void
}
;| { r1 = add(r1,#1); memw(r0) = r1.new; jumpr r31 }

; expect: refuted
define void @old_value(ptr %p, i32 %x) {
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  ret void
}
;| { r1 = add(r1,#1); memw(r0) = r1; jumpr r31 }

; expect: refuted value
define i32 @load_goes_first(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}
;| { memw(r0) = #1; r0 = memw(r1); jumpr r31 }

; expect: proved
define i32 @load_stays_second(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}
;| { memw(r0) = #1; r0 = memw(r1); jumpr r31 }:mem_noshuf

; Guards.

; expect: proved
define i32 @guarded_load(ptr %p, i32 %x) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %no, label %yes
yes:
  %r = load i32, ptr %p
  ret i32 %r
no:
  ret i32 7
}
;| { p0 = cmp.eq(r1,#0); if (!p0.new) r0 = memw(r0); if (p0.new) r0 = #7; jumpr r31 }

; expect: refuted
define void @store_under_the_other_guard(ptr %p, i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %yes, label %no
yes:
  store i32 1, ptr %p
  br label %no
no:
  ret void
}
;| { p0 = cmp.eq(r1,#0); p1 = cmp.eq(r2,#0) }
;| { if (p1) memw(r0) = #1; if (p0) jumpr r31 }
;| jumpr r31

; expect: proved
define i32 @two_jumps(i32 %x, i32 %y) {
  %a = icmp eq i32 %x, 0
  %b = icmp eq i32 %y, 0
  %s = select i1 %b, i32 2, i32 3
  %r = select i1 %a, i32 1, i32 %s
  ret i32 %r
}
;| { p0 = cmp.eq(r0,#0); if (p0.new) jump:t 1f; p1 = cmp.eq(r1,#0); if (p1.new) jump:t 2f }
;| { r0 = #3; jumpr r31 }
;| 1: { r0 = #1; jumpr r31 }
;| 2: { r0 = #2; jumpr r31 }

; expect: refuted
define i32 @one_register_under_two_guards(i32 %x, i32 %y) {
  ret i32 1
}
;| { p0 = cmp.eq(r0,#0); p1 = cmp.eq(r1,#0); r0 = #1 }
;| { if (p0) r0 = #1; if (p1) r0 = #1; jumpr r31 }

; expect: refuted value
define i32 @count_of_zero_runs_once(i32 %n) {
  ret i32 0
}
;| { loop0(1f,#0); r0 = #0 }
;| 1: { r0 = add(r0,#1) }:endloop0
;| jumpr r31

; expect: proved
define void @counted(ptr %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 7, ptr %at
  %next = add nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
;| { p0 = cmp.gt(r1,#0); if (!p0.new) jumpr:nt r31 }
;| { loop0(1f,r1); r2 = #7 }
;| 1: { memw(r0++#4) = r2 }:endloop0
;| jumpr r31

; Extenders and symbols.

; expect: proved
define ptr @two_symbols() {
  store i32 5, ptr getelementptr (i8, ptr @h, i32 4)
  ret ptr @g
}
;| r1 = #5
;| { r0 = ##g; memw(##h+4) = r1 }
;| jumpr r31

; expect: refuted
define ptr @symbols_swapped() {
  store i32 5, ptr @h
  ret ptr @g
}
;| r1 = #5
;| { r0 = ##h; memw(##g) = r1 }
;| jumpr r31

; expect: proved
define i64 @literal() {
  ret i64 81985529216486895
}
;| { r1:0 = CONST64(#0x123456789abcdef); jumpr r31 }

; Frames and calls.

; expect: proved
define i32 @store_into_the_frame_that_the_packet_makes(i32 %x) {
  call void @use(i32 1)
  ret i32 %x
}
;| { memd(r29+#-16) = r17:16; allocframe(#8); r16 = r0 }
;| { r0 = #1; call use }
;| { r0 = r16; r17:16 = memd(r29+#0); dealloc_return }

; expect: refuted
define i32 @predicate_across_a_call(i32 %x) {
  call void @use(i32 %x)
  %c = icmp eq i32 %x, 0
  %r = zext i1 %c to i32
  ret i32 %r
}
;| { p3 = cmp.eq(r0,#0); allocframe(#0); call use }
;| { r0 = mux(p3,#1,#0); dealloc_return }

; expect: refuted value
define i64 @odd_register_is_skipped(i32 %x, i64 %y) {
  ret i64 %y
}
;| { r1:0 = combine(r2,r1); jumpr r31 }

; expect: refuted value
define i32 @shift_takes_seven_bits(i32 %x, i32 %y) {
  %n = and i32 %y, 31
  %r = shl i32 %x, %n
  ret i32 %r
}
;| { r0 = asl(r0,r1); jumpr r31 }

; Circular and bit-reversed accesses.

; expect: proved
define ptr @circular(ptr %p, i32 %m, ptr %start) {
  %r = call ptr @llvm.hexagon.S2.storeri.pci(ptr %p, i32 4, i32 %m, i32 0, ptr %start)
  ret ptr %r
}
;| { m0 = r1; r3 = #0 }
;| cs0 = r2
;| { memw(r0++#4:circ(m0)) = r3; jumpr r31 }

; expect: refuted value
define ptr @start_is_not_set(ptr %p, i32 %m, ptr %start) {
  %r = call ptr @llvm.hexagon.S2.storeri.pci(ptr %p, i32 4, i32 %m, i32 0, ptr %start)
  ret ptr %r
}
;| { m0 = r1; r3 = #0 }
;| { memw(r0++#4:circ(m0)) = r3; jumpr r31 }

; expect: proved
define ptr @aligned_buffer(ptr %p, ptr %to) {
  %r = call ptr @llvm.hexagon.circ.ldh(ptr %p, ptr %to, i32 67108904, i32 -2)
  ret ptr %r
}
;| r2 = ##67108904
;| m1 = r2
;| r2 = memh(r0++#-2:circ(m1))
;| { memh(r1) = r2; jumpr r31 }

; expect: refuted value
define ptr @modifier_in_the_same_packet(ptr %p, i32 %v, i32 %m) {
  %r = call ptr @llvm.hexagon.S2.storeri.pbr(ptr %p, i32 %v, i32 %m)
  ret ptr %r
}
;| { m0 = r2; memw(r0++m0:brev) = r1; jumpr r31 }

; expect: proved
define i32 @reversed(ptr %p, i32 %m) {
  %both = call { i32, ptr } @llvm.hexagon.L2.loadrb.pbr(ptr %p, i32 %m)
  %r = extractvalue { i32, ptr } %both, 0
  ret i32 %r
}
;| m0 = r1
;| r1 = memb(r0++m0:brev)
;| { r0 = r1; jumpr r31 }

; expect: refuted
define i32 @not_reversed(ptr %p, i32 %m) {
  %both = call { i32, ptr } @llvm.hexagon.L2.loadrb.pbr(ptr %p, i32 %m)
  %r = extractvalue { i32, ptr } %both, 0
  ret i32 %r
}
;| { r0 = memb(r0); jumpr r31 }
