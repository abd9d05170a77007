; Rewrites that `reassoc` and `arcp` allow, and some that they do not.

; expect: proved
define float @src_regrouped(float %a, float %b, float %c) {
  %s = fadd reassoc nsz float %a, %b
  %r = fadd reassoc nsz float %s, %c
  ret float %r
}
define float @tgt_regrouped(float %a, float %b, float %c) {
  %s = fadd reassoc nsz float %b, %c
  %r = fadd reassoc nsz float %a, %s
  ret float %r
}

; expect: unknown fast-math
define float @src_one_lacks_the_flag(float noundef %a, float noundef %b, float noundef %c) {
  %s = fadd float %a, %b
  %r = fadd reassoc nsz float %s, %c
  ret float %r
}
define float @tgt_one_lacks_the_flag(float noundef %a, float noundef %b, float noundef %c) {
  %s = fadd reassoc nsz float %b, %c
  %r = fadd reassoc nsz float %a, %s
  ret float %r
}

; expect: unknown fast-math
define float @src_another_polynomial(float noundef %a, float noundef %b, float noundef %c) {
  %s = fadd reassoc nsz float %a, %b
  %r = fsub reassoc nsz float %s, %c
  ret float %r
}
define float @tgt_another_polynomial(float noundef %a, float noundef %b, float noundef %c) {
  %s = fsub reassoc nsz float %c, %b
  %r = fadd reassoc nsz float %a, %s
  ret float %r
}

; expect: unknown fast-math
define float @src_flag_gained(float noundef %a, float noundef %b, float noundef %c) {
  %s = fadd reassoc nsz float %a, %b
  %r = fadd reassoc nsz float %s, %c
  ret float %r
}
define float @tgt_flag_gained(float noundef %a, float noundef %b, float noundef %c) {
  %s = fadd ninf reassoc nsz float %b, %c
  %r = fadd reassoc nsz float %a, %s
  ret float %r
}

; expect: proved
define float @src_factored(float %a, float %b, float %c) {
  %x = fmul reassoc nsz float %a, %b
  %y = fmul reassoc nsz float %a, %c
  %r = fadd reassoc nsz float %x, %y
  ret float %r
}
define float @tgt_factored(float %a, float %b, float %c) {
  %s = fadd reassoc nsz float %b, %c
  %r = fmul reassoc nsz float %a, %s
  ret float %r
}

; expect: proved
define float @src_distributed(float noundef %a, float noundef %b, float noundef %c) {
  %s = fadd reassoc nsz float %b, %c
  %r = fmul reassoc nsz float %a, %s
  ret float %r
}
define float @tgt_distributed(float noundef %a, float noundef %b, float noundef %c) {
  %x = fmul reassoc nsz float %a, %b
  %y = fmul reassoc nsz float %a, %c
  %r = fadd reassoc nsz float %x, %y
  ret float %r
}

; The two reads of an undef operand need not cancel.
; expect: unknown
define float @src_undef_read_twice(float %a) {
  %r = fmul reassoc nsz float %a, 0.0
  ret float %r
}
define float @tgt_undef_read_twice(float %a) {
  %r = fsub reassoc nsz float %a, %a
  ret float %r
}

; expect: proved
define float @src_constants_folded(ptr noundef %p) {
  %a = load float, ptr %p
  %s = fmul reassoc float %a, 3.0
  %r = fmul reassoc float %s, 5.0
  ret float %r
}
define float @tgt_constants_folded(ptr noundef %p) {
  %v = load float, ptr %p
  %r = fmul reassoc float %v, 15.0
  ret float %r
}

; expect: proved
define float @src_cancelled(float %a, float %b, float %c) {
  %s = fadd reassoc nsz float %a, %b
  %r = fsub reassoc nsz float %s, %b
  ret float %r
}
define float @tgt_cancelled(float %a, float %b, float %c) {
  ret float %a
}

; expect: proved
define float @src_reciprocal(float %a, float %b, float %c) {
  %r = fdiv reassoc arcp float %a, 3.0
  ret float %r
}
define float @tgt_reciprocal(float %a, float %b, float %c) {
  %r = fmul reassoc arcp float %a, 0x3FD5555560000000
  ret float %r
}

; expect: unknown fast-math
define float @src_sign_of_a_zero_product(float noundef %a, float noundef %b, float noundef %c) {
  %r = fmul reassoc float %a, 0.0
  ret float %r
}
define float @tgt_sign_of_a_zero_product(float noundef %a, float noundef %b, float noundef %c) {
  %r = fmul reassoc float %a, -0.0
  ret float %r
}
