; Widths, algebra and floats.

; expect: proved
define i8 @src_narrow_only(i8 %x) {
  %a = mul i8 %x, 16
  %r = mul i8 %a, 16
  ret i8 %r
}
define i8 @tgt_narrow_only(i8 %x) {
  ret i8 0
}

; expect: refuted value
define i9 @src_one_bit_wider(i9 %x) {
  %r = mul i9 %x, 256
  ret i9 %r
}
define i9 @tgt_one_bit_wider(i9 %x) {
  ret i9 0
}

; No sample finds the one input that differs.
; expect: refuted value
define i64 @src_needle(i64 noundef %x) {
  ret i64 %x
}
define i64 @tgt_needle(i64 noundef %x) {
  %h = mul i64 %x, 81985529216486895
  %c = icmp eq i64 %h, 1234567
  %r = select i1 %c, i64 0, i64 %x
  ret i64 %r
}

; expect: proved
define i32 @src_digits(i32 noundef %x) {
  %low = urem i32 %x, 10
  %rest = udiv i32 %x, 10
  %next = urem i32 %rest, 10
  %tens = mul i32 %next, 10
  %r = add i32 %low, %tens
  ret i32 %r
}
define i32 @tgt_digits(i32 noundef %x) {
  %r = urem i32 %x, 100
  ret i32 %r
}

; An abstracted product proves only what holds of any function, and refutes nothing by itself.
; expect: proved
define i16 @src_abstraction_is_no_refutation(i8 noundef %x, i8 noundef %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %r = mul i16 %a, %b
  ret i16 %r
}
define i16 @tgt_abstraction_is_no_refutation(i8 noundef %x, i8 noundef %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %r = mul nuw i16 %a, %b
  ret i16 %r
}

; expect: proved
define float @src_negative_zero(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}
define float @tgt_negative_zero(float %x) {
  ret float %x
}

; expect: refuted value
define float @src_positive_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_positive_zero(float %x) {
  ret float %x
}

; The sum may give any NaN, where the source gives the one it was passed.
; expect: refuted NaN
define float @src_nan_bits(float noundef %x) {
  ret float %x
}
define float @tgt_nan_bits(float noundef %x) {
  %r = fadd float %x, -0.0
  ret float %r
}

; expect: unknown fast-math
define half @src_reassociated(half noundef %x) {
  %a = fadd reassoc half %x, 0xH6400
  %r = fsub reassoc half %a, 0xH6400
  ret half %r
}
define half @tgt_reassociated(half noundef %x) {
  ret half %x
}

; expect: unknown fast-math
define half @src_gains_reassoc(half noundef %x) {
  %r = fmul half %x, %x
  ret half %r
}
define half @tgt_gains_reassoc(half noundef %x) {
  %r = fmul reassoc half %x, %x
  ret half %r
}

; With x undef, one choice must pass on every NaN.
; expect: proved
define float @src_minnum_of_nan(float %x) {
  %r = call float @llvm.minnum.f32(float %x, float 0x7FF8000000000000)
  ret float %r
}
define float @tgt_minnum_of_nan(float %x) {
  ret float %x
}

; Right, by a choice of the source that the replay does not follow.
; expect: unknown fast-math flags
define float @src_rewrite_behind_freeze(float noundef %x) {
  %c = freeze i1 poison
  br i1 %c, label %divide, label %done
divide:
  %q = fdiv arcp float %x, 3.0
  ret float %q
done:
  ret float 0.0
}
define float @tgt_rewrite_behind_freeze(float noundef %x) {
  %q = fmul float %x, 0x3FD5555560000000
  ret float %q
}

declare void @use_half(half)

; LLVM lets each use of an `nsz` result see its own sign of a zero.
; expect: unknown all uses
define half @src_shared_zero(half noundef %x, half noundef %y) {
  %n = fneg nsz half %x
  call void @use_half(half %n)
  %r = fsub half %y, %n
  ret half %r
}
define half @tgt_shared_zero(half noundef %x, half noundef %y) {
  %n = fneg nsz half %x
  call void @use_half(half %n)
  %r = fadd half %y, %x
  ret half %r
}

; expect: unknown signalling
define half @src_signalling(half noundef %x) {
  %m = call half @llvm.maxnum.f16(half %x, half 1.0)
  %r = call half @llvm.fabs.f16(half %m)
  ret half %r
}
define half @tgt_signalling(half noundef %x) {
  %m = call half @llvm.maxnum.f16(half %x, half 1.0)
  ret half %m
}

; A vector is unchanged only if each lane is, however it is written.
; expect: refuted value
define <2 x i8> @src_spelling() {
  ret <2 x i8> <i8 0, i8 1>
}
define <2 x i8> @tgt_spelling() {
  ret <2 x i8> zeroinitializer
}

; expect: refuted value
define <2 x i8> @src_spelled_splat() {
  ret <2 x i8> splat (i8 1)
}
define <2 x i8> @tgt_spelled_splat() {
  ret <2 x i8> <i8 1, i8 2>
}

; expect: proved
define i32 @src_remainder_twice(i32 %x, i32 %n) {
  %m = srem i32 %x, %n
  %r = srem i32 %m, %n
  ret i32 %r
}
define i32 @tgt_remainder_twice(i32 %x, i32 %n) {
  %r = srem i32 %x, %n
  ret i32 %r
}

; expect: proved
define i32 @src_multiple(i32 %x, i32 %n) {
  %m = mul nuw i32 %x, %n
  %r = urem i32 %m, %n
  ret i32 %r
}
define i32 @tgt_multiple(i32 %x, i32 %n) {
  ret i32 0
}

; expect: refuted value
define i32 @src_multiple_that_wraps(i32 noundef %x, i32 noundef %n) {
  %m = mul i32 %x, %n
  %r = urem i32 %m, %n
  ret i32 %r
}
define i32 @tgt_multiple_that_wraps(i32 noundef %x, i32 noundef %n) {
  ret i32 0
}

; expect: proved
define i1 @src_overflow_by_dividing(i64 noundef %a, i64 noundef %b) {
  %m = mul i64 %a, %b
  %q = udiv i64 %m, %b
  %r = icmp ne i64 %q, %a
  ret i1 %r
}
define i1 @tgt_overflow_by_dividing(i64 noundef %a, i64 noundef %b) {
  %m = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %a, i64 %b)
  %r = extractvalue { i64, i1 } %m, 1
  ret i1 %r
}

; expect: proved
define i1 @src_overflow_by_limit(i64 noundef %a, i64 noundef %b) {
  %q = udiv i64 -1, %b
  %r = icmp ugt i64 %a, %q
  ret i1 %r
}
define i1 @tgt_overflow_by_limit(i64 noundef %a, i64 noundef %b) {
  %m = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %a, i64 %b)
  %r = extractvalue { i64, i1 } %m, 1
  ret i1 %r
}

; expect: refuted value
define i1 @src_overflow_off_by_one(i64 noundef %a, i64 noundef %b) {
  %q = udiv i64 -1, %b
  %r = icmp uge i64 %a, %q
  ret i1 %r
}
define i1 @tgt_overflow_off_by_one(i64 noundef %a, i64 noundef %b) {
  %m = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %a, i64 %b)
  %r = extractvalue { i64, i1 } %m, 1
  ret i1 %r
}
