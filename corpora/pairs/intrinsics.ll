; Intrinsics on integers and vectors.

; expect: proved
define <4 x i32> @src_shift_by_count(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psra.d(<4 x i32> %v, <4 x i32> <i32 40, i32 0, i32 poison, i32 9>)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_shift_by_count(<4 x i32> %v) {
  %r = ashr <4 x i32> %v, splat (i32 31)
  ret <4 x i32> %r
}

; expect: refuted
define <4 x i32> @src_count_has_64_bits(<4 x i32> noundef %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psll.d(<4 x i32> %v, <4 x i32> <i32 1, i32 1, i32 0, i32 0>)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_count_has_64_bits(<4 x i32> noundef %v) {
  %r = shl <4 x i32> %v, splat (i32 1)
  ret <4 x i32> %r
}

; expect: refuted poison
define <4 x i32> @src_shift_too_far(<4 x i32> noundef %v, <4 x i32> noundef %n) {
  %r = call <4 x i32> @llvm.x86.avx2.psrlv.d(<4 x i32> %v, <4 x i32> %n)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_shift_too_far(<4 x i32> noundef %v, <4 x i32> noundef %n) {
  %r = lshr <4 x i32> %v, %n
  ret <4 x i32> %r
}

; expect: proved
define <2 x i64> @src_wide_shift(<2 x i64> %v) {
  %r = call <2 x i64> @llvm.x86.avx512.psrai.q.128(<2 x i64> %v, i32 3)
  ret <2 x i64> %r
}
define <2 x i64> @tgt_wide_shift(<2 x i64> %v) {
  %r = ashr <2 x i64> %v, splat (i64 3)
  ret <2 x i64> %r
}

; expect: proved
define <16 x i8> @src_byte_shuffle(<16 x i8> %v) {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %v, <16 x i8> splat (i8 16))
  ret <16 x i8> %r
}
define <16 x i8> @tgt_byte_shuffle(<16 x i8> %v) {
  %r = shufflevector <16 x i8> %v, <16 x i8> poison, <16 x i32> zeroinitializer
  ret <16 x i8> %r
}

; expect: proved
define <2 x ptr> @src_reverse(<2 x ptr> %v) {
  %r = call <2 x ptr> @llvm.vector.reverse.v2p0(<2 x ptr> %v)
  ret <2 x ptr> %r
}
define <2 x ptr> @tgt_reverse(<2 x ptr> %v) {
  %r = shufflevector <2 x ptr> %v, <2 x ptr> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x ptr> %r
}

; expect: refuted
define <2 x i32> @src_wrong_half(<4 x i32> %v) {
  %r = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 2)
  ret <2 x i32> %r
}
define <2 x i32> @tgt_wrong_half(<4 x i32> %v) {
  %r = shufflevector <4 x i32> %v, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x i32> %r
}

; expect: proved
define i8 @src_fixed_point_one(i8 %x) {
  %r = call i8 @llvm.smul.fix.i8(i8 %x, i8 16, i32 4)
  ret i8 %r
}
define i8 @tgt_fixed_point_one(i8 %x) {
  ret i8 %x
}

; expect: proved
define i8 @src_fixed_point_rounds_down(i8 noundef %x) {
  %r = call i8 @llvm.umul.fix.i8(i8 %x, i8 8, i32 4)
  ret i8 %r
}
define i8 @tgt_fixed_point_rounds_down(i8 noundef %x) {
  %r = lshr i8 %x, 1
  ret i8 %r
}

; expect: refuted value
define i8 @src_fixed_point_may_round_up(i8 noundef %x) {
  %r = lshr i8 %x, 1
  ret i8 %r
}
define i8 @tgt_fixed_point_may_round_up(i8 noundef %x) {
  %r = call i8 @llvm.umul.fix.i8(i8 %x, i8 8, i32 4)
  ret i8 %r
}

; expect: proved
define i1 @src_not_known_constant(i8 %x) {
  %r = call i1 @llvm.is.constant.i8(i8 %x)
  ret i1 %r
}
define i1 @tgt_not_known_constant(i8 %x) {
  ret i1 false
}

; expect: refuted value
define i1 @src_manifest_constant() {
  %r = call i1 @llvm.is.constant.i8(i8 5)
  ret i1 %r
}
define i1 @tgt_manifest_constant() {
  ret i1 false
}

; expect: proved
define void @src_packed_lanes(<8 x i1> %v, ptr %p) {
  store <8 x i1> %v, ptr %p
  ret void
}
define void @tgt_packed_lanes(<8 x i1> %v, ptr %p) {
  %i = bitcast <8 x i1> %v to i8
  store i8 %i, ptr %p
  ret void
}

; expect: refuted
define i1 @src_packed_lane_order(ptr %p) {
  %v = load <8 x i1>, ptr %p
  %r = extractelement <8 x i1> %v, i32 7
  ret i1 %r
}
define i1 @tgt_packed_lane_order(ptr %p) {
  %i = load i8, ptr %p
  %r = trunc i8 %i to i1
  ret i1 %r
}

; What memory holds on entry may have been stored as an odd-sized integer, which is no fault of the target.
; expect: unknown provenance
define void @src_same_bits_stored_again(ptr writable dereferenceable(1) %p) {
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 42
  br i1 %c, label %done, label %set
set:
  store i8 42, ptr %p
  br label %done
done:
  ret void
}
define void @tgt_same_bits_stored_again(ptr writable dereferenceable(1) %p) {
  store i8 42, ptr %p
  ret void
}
