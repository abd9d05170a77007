; Scalable vectors.

; expect: bounded vscale is 1 or 2
define <vscale x 2 x i8> @src_doubled(<vscale x 2 x i8> %v) {
  %r = add <vscale x 2 x i8> %v, %v
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_doubled(<vscale x 2 x i8> %v) {
  %r = shl <vscale x 2 x i8> %v, splat (i8 1)
  ret <vscale x 2 x i8> %r
}

; expect: proved
define <vscale x 2 x i8> @src_whole_range(<vscale x 2 x i8> %v) vscale_range(1,4) {
  %r = add <vscale x 2 x i8> %v, %v
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_whole_range(<vscale x 2 x i8> %v) vscale_range(1,4) {
  %r = shl <vscale x 2 x i8> %v, splat (i8 1)
  ret <vscale x 2 x i8> %r
}

; expect: refuted with vscale = 2
define i8 @src_third_lane(<vscale x 2 x i8> %v) {
  %r = extractelement <vscale x 2 x i8> %v, i32 2
  ret i8 %r
}
define i8 @tgt_third_lane(<vscale x 2 x i8> %v) {
  ret i8 poison
}

; expect: refuted with vscale = 2
define ptr @src_stride(ptr %p) {
  %r = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  ret ptr %r
}
define ptr @tgt_stride(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 2
  ret ptr %r
}

; expect: bounded vscale
define ptr @src_stride_by_vscale(ptr %p) {
  %r = getelementptr <vscale x 2 x i8>, ptr %p, i64 1
  ret ptr %r
}
define ptr @tgt_stride_by_vscale(ptr %p) {
  %n = call i64 @llvm.vscale.i64()
  %r = getelementptr i16, ptr %p, i64 %n
  ret ptr %r
}

; expect: proved
define i32 @src_known_vscale() vscale_range(4) {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}
define i32 @tgt_known_vscale() vscale_range(4) {
  ret i32 4
}

; expect: refuted with vscale = 16
define i1 @src_largest_vscale() vscale_range(1,16) {
  %n = call i32 @llvm.vscale.i32()
  %r = icmp ult i32 %n, 16
  ret i1 %r
}
define i1 @tgt_largest_vscale() vscale_range(1,16) {
  ret i1 true
}

; expect: bounded vscale
define <vscale x 2 x i8> @src_alignment_does_not_grow(ptr %p) {
  %r = load <vscale x 2 x i8>, ptr %p, align 2
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_alignment_does_not_grow(ptr %p) {
  %r = load <vscale x 2 x i8>, ptr %p
  ret <vscale x 2 x i8> %r
}

; expect: bounded vscale
define <vscale x 2 x i8> @src_index_is_scaled(<vscale x 2 x i8> noundef %v) {
  %w = call <vscale x 4 x i8> @llvm.vector.insert.nxv4i8.nxv2i8(<vscale x 4 x i8> zeroinitializer, <vscale x 2 x i8> %v, i64 0)
  %r = call <vscale x 2 x i8> @llvm.vector.extract.nxv2i8.nxv4i8(<vscale x 4 x i8> %w, i64 2)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_index_is_scaled(<vscale x 2 x i8> noundef %v) {
  ret <vscale x 2 x i8> zeroinitializer
}

; expect: unknown narrower
define i32 @src_range_narrowed() vscale_range(1,2) {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}
define i32 @tgt_range_narrowed() vscale_range(1) {
  ret i32 1
}

; expect: unsupported padding
define ptr @src_padded(ptr %p) {
  %r = getelementptr <vscale x 2 x i1>, ptr %p, i64 1
  ret ptr %r
}
define ptr @tgt_padded(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 1
  ret ptr %r
}

; expect: unsupported padding
define ptr @src_padded_constant() {
  ret ptr getelementptr (<vscale x 2 x i1>, ptr null, i64 1)
}
define ptr @tgt_padded_constant() {
  ret ptr getelementptr (i8, ptr null, i64 1)
}
