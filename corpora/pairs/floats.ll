; Float intrinsics, rounding modes, exceptions and `long double`.

; expect: proved
define float @src_same_sine(float noundef %x) {
  %a = call float @llvm.sin.f32(float %x)
  %b = call float @llvm.sin.f32(float %x)
  %c = fcmp olt float %a, %b
  %r = select i1 %c, float 1.0, float 2.0
  ret float %r
}
define float @tgt_same_sine(float noundef %x) {
  ret float 2.0
}

; expect: unknown @llvm.sin
define float @src_sine_is_no_cosine(float noundef %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}
define float @tgt_sine_is_no_cosine(float noundef %x) {
  %r = call float @llvm.cos.f32(float %x)
  ret float %r
}

; expect: proved
define i8 @src_saturation_is_defined(half %x) {
  %r = fptosi half %x to i8
  ret i8 %r
}
define i8 @tgt_saturation_is_defined(half %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f16(half %x)
  ret i8 %r
}

; expect: refuted poison
define i8 @src_saturation_dropped(half %x) {
  %r = call i8 @llvm.fptosi.sat.i8.f16(half %x)
  ret i8 %r
}
define i8 @tgt_saturation_dropped(half %x) {
  %r = fptosi half %x to i8
  ret i8 %r
}

; expect: proved
define float @src_scale_by_one(float %x) {
  %r = call float @llvm.ldexp.f32.i32(float %x, i32 0)
  ret float %r
}
define float @tgt_scale_by_one(float %x) {
  ret float %x
}

; expect: refuted value
define float @src_canonical_is_quiet(float noundef %x) {
  %r = call float @llvm.canonicalize.f32(float %x)
  ret float %r
}
define float @tgt_canonical_is_quiet(float noundef %x) {
  ret float %x
}

; expect: proved
define float @src_minus_zero_upward(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fsub.f32(float %x, float 0.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @tgt_minus_zero_upward(float noundef %x) strictfp {
  ret float %x
}

; expect: refuted value
define float @src_minus_zero_in_any_mode(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fsub.f32(float %x, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @tgt_minus_zero_in_any_mode(float noundef %x) strictfp {
  ret float %x
}

; expect: proved
define float @src_third_rounds_down() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @tgt_third_rounds_down() strictfp {
  ret float 0x3FD5555540000000
}

; expect: refuted value
define float @src_third_depends_on_the_mode() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @tgt_third_depends_on_the_mode() strictfp {
  ret float 0x3FD5555560000000
}

; expect: refuted value
define float @src_a_call_may_set_the_mode(float noundef %x) strictfp {
  call void @other() strictfp
  %r = call float @llvm.experimental.constrained.rint.f32(float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
define float @tgt_a_call_may_set_the_mode(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.rint.f32(float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @other() strictfp
  ret float %r
}

; expect: unknown exceptions
define float @src_exception_dropped(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fmul.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %x
}
define float @tgt_exception_dropped(float noundef %x) strictfp {
  ret float %x
}

; expect: unknown exceptions
define float @src_exception_added(float noundef %x) strictfp {
  ret float %x
}
define float @tgt_exception_added(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fmul.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret float %x
}

; expect: proved
define float @src_exception_kept() strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}
define float @tgt_exception_kept() strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float 1.0, float 2.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float 3.0
}

; expect: unsupported strictfp
define float @src_unconstrained_in_strictfp(float noundef %x) strictfp {
  ret float %x
}
define float @tgt_unconstrained_in_strictfp(float noundef %x) strictfp {
  %r = fmul float %x, %x
  ret float %x
}

; expect: proved
define x86_fp80 @src_extended_in_memory(x86_fp80 %x, ptr %p) {
  store x86_fp80 %x, ptr %p
  %v = load x86_fp80, ptr %p
  %n = fneg x86_fp80 %v
  %r = fneg x86_fp80 %n
  ret x86_fp80 %r
}
define x86_fp80 @tgt_extended_in_memory(x86_fp80 %x, ptr %p) {
  store x86_fp80 %x, ptr %p
  ret x86_fp80 %x
}

; expect: proved
define x86_fp80 @src_extended_constant() {
  %a = sitofp i32 3 to x86_fp80
  %r = fmul x86_fp80 %a, 0xK3FFE8000000000000000
  ret x86_fp80 %r
}
define x86_fp80 @tgt_extended_constant() {
  ret x86_fp80 0xK3FFFC000000000000000
}

; expect: refuted value
define i1 @src_extended_has_64_digits(i64 noundef %x) {
  %a = uitofp i64 %x to x86_fp80
  %r = fcmp oeq x86_fp80 %a, 0xK403DFFFFFFFFFFFFFFFE
  ret i1 %r
}
define i1 @tgt_extended_has_64_digits(i64 noundef %x) {
  %a = uitofp i64 %x to double
  %r = fcmp oeq double %a, 0x43E0000000000000
  ret i1 %r
}

; expect: refuted poison
define x86_fp80 @src_extended_flag_added(x86_fp80 %x, i1 %c) {
  %r = select i1 %c, x86_fp80 %x, x86_fp80 zeroinitializer
  ret x86_fp80 %r
}
define x86_fp80 @tgt_extended_flag_added(x86_fp80 %x, i1 %c) {
  %r = select ninf i1 %c, x86_fp80 %x, x86_fp80 zeroinitializer
  ret x86_fp80 %r
}

; expect: proved
define i1 @src_double_double_reused(ppc_fp128 noundef %x) {
  %a = fcmp olt ppc_fp128 %x, %x
  %b = fcmp olt ppc_fp128 %x, %x
  %r = xor i1 %a, %b
  ret i1 %r
}
define i1 @tgt_double_double_reused(ppc_fp128 noundef %x) {
  ret i1 false
}

; expect: unknown ppc_fp128
define ppc_fp128 @src_double_double_changed(ppc_fp128 noundef %x) {
  %r = fadd ppc_fp128 %x, %x
  ret ppc_fp128 %r
}
define ppc_fp128 @tgt_double_double_changed(ppc_fp128 noundef %x) {
  %r = fmul ppc_fp128 %x, %x
  ret ppc_fp128 %r
}

; expect: proved
define float @src_possible_exception_dropped(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fmul.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret float %x
}
define float @tgt_possible_exception_dropped(float noundef %x) strictfp {
  ret float %x
}

; expect: refuted value
define float @src_strict_and_wrong(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fsub.f32(float %x, float 0.0, metadata !"round.downward", metadata !"fpexcept.strict") strictfp
  ret float %r
}
define float @tgt_strict_and_wrong(float noundef %x) strictfp {
  ret float %x
}

; expect: proved
define i1 @src_floor_in_less_precision(half %x, half %y) {
  %a = fpext half %x to float
  %b = fpext half %y to float
  %f = call float @llvm.floor.f32(float %a)
  %r = fcmp oeq float %f, %b
  ret i1 %r
}
define i1 @tgt_floor_in_less_precision(half %x, half %y) {
  %f = call half @llvm.floor.f16(half %x)
  %r = fcmp oeq half %f, %y
  ret i1 %r
}

; expect: proved
define double @src_known_divisor(double %x, double noundef %y) {
  %c = fcmp oeq double %y, 2.0
  %q = fdiv double %x, %y
  %r = select i1 %c, double %q, double 0.0
  ret double %r
}
define double @tgt_known_divisor(double %x, double noundef %y) {
  %c = fcmp oeq double %y, 2.0
  %q = fdiv double %x, 2.0
  %r = select i1 %c, double %q, double 0.0
  ret double %r
}

; expect: proved
define float @src_sum_in_less_precision(float noundef %x, float noundef %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %s = fadd double %a, %b
  %r = fptrunc double %s to float
  ret float %r
}
define float @tgt_sum_in_less_precision(float noundef %x, float noundef %y) {
  %r = fadd float %x, %y
  ret float %r
}

; expect: refuted value
define float @src_two_sums_in_less_precision(float noundef %x, float noundef %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %s = fadd double %a, %b
  %t = fsub double %s, %b
  %r = fptrunc double %t to float
  ret float %r
}
define float @tgt_two_sums_in_less_precision(float noundef %x, float noundef %y) {
  %s = fadd float %x, %y
  %r = fsub float %s, %y
  ret float %r
}

; expect: proved
define half @src_not_fused(half %a, half %b, half %c) {
  %r = call half @llvm.fmuladd.f16(half %a, half %b, half %c)
  ret half %r
}
define half @tgt_not_fused(half %a, half %b, half %c) {
  %p = fmul half %a, %b
  %r = fadd half %p, %c
  ret half %r
}

; expect: proved
define float @src_zero_added_to_undef(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt_zero_added_to_undef(float %x) {
  ret float %x
}

; expect: proved
define float @src_divisor_of_either_sign() {
  %r = fdiv nsz float 1.0, 0.0
  ret float %r
}
define float @tgt_divisor_of_either_sign() {
  ret float 0xFFF0000000000000
}

; expect: proved
define i1 @src_no_nans_by_attribute(float %x) "no-nans-fp-math"="true" {
  %r = fcmp ord float %x, 0.0
  ret i1 %r
}
define i1 @tgt_no_nans_by_attribute(float %x) "no-nans-fp-math"="true" {
  ret i1 true
}

; expect: unknown -fp-math
define i1 @src_attribute_is_unsettled(float %x) "no-nans-fp-math"="true" {
  %r = fcmp ord float %x, 0.0
  ret i1 %r
}
define i1 @tgt_attribute_is_unsettled(float %x) "no-nans-fp-math"="true" {
  ret i1 false
}

; expect: proved
define i1 @src_subnormal_is_zero(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}
define i1 @tgt_subnormal_is_zero(float %x) "denormal-fp-math"="preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 240)
  ret i1 %r
}

; expect: unknown subnormal
define i1 @src_subnormal_is_not_told_from_zero(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}
define i1 @tgt_subnormal_is_not_told_from_zero(float %x) "denormal-fp-math"="preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

; expect: proved
define i1 @src_only_single_is_flushed(double %x) "denormal-fp-math-f32"="preserve-sign" {
  %r = fcmp oeq double %x, 0.0
  ret i1 %r
}
define i1 @tgt_only_single_is_flushed(double %x) "denormal-fp-math-f32"="preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f64(double %x, i32 96)
  ret i1 %r
}

; expect: proved
define float @src_result_may_be_flushed() "denormal-fp-math"="preserve-sign" {
  %r = fmul float 0xB810000000000000, 0.5
  ret float %r
}
define float @tgt_result_may_be_flushed() "denormal-fp-math"="preserve-sign" {
  ret float -0.0
}

; expect: refuted value
define float @src_wrong_without_subnormals() "denormal-fp-math"="preserve-sign" {
  %r = fadd float 1.0, 1.0
  ret float %r
}
define float @tgt_wrong_without_subnormals() "denormal-fp-math"="preserve-sign" {
  ret float 3.0
}

; expect: unsupported denormal
define float @src_flushing_is_dynamic(float %x) "denormal-fp-math"="dynamic" {
  %r = fadd float %x, -0.0
  ret float %r
}
define float @tgt_flushing_is_dynamic(float %x) "denormal-fp-math"="dynamic" {
  ret float %x
}

; expect: unknown
define double @src_library_call_in_any_mode() strictfp {
  %r = call double @rint(double 2.5) strictfp
  ret double %r
}
define double @tgt_library_call_in_any_mode() strictfp {
  ret double 2.0
}

; expect: proved
define float @src_power_by_products(float %x) {
  %r = call afn float @llvm.pow.f32(float %x, float 3.0)
  ret float %r
}
define float @tgt_power_by_products(float %x) {
  %r = call afn float @llvm.powi.f32.i32(float %x, i32 3)
  ret float %r
}

; expect: unknown @llvm.pow
define float @src_exponent_is_not_whole(float %x) {
  %r = call afn float @llvm.pow.f32(float %x, float 3.5)
  ret float %r
}
define float @tgt_exponent_is_not_whole(float %x) {
  %r = call afn float @llvm.powi.f32.i32(float %x, i32 3)
  ret float %r
}

; expect: unknown @llvm.pow
define float @src_power_must_be_exact(float %x) {
  %r = call float @llvm.pow.f32(float %x, float 3.0)
  ret float %r
}
define float @tgt_power_must_be_exact(float %x) {
  %r = call float @llvm.powi.f32.i32(float %x, i32 3)
  ret float %r
}

declare void @other()
declare double @rint(double)
