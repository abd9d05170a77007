source_filename = "<stdin>"

define half @f(ptr %x0) {
  %t0 = load half, ptr %x0, align 1
  %1 = bitcast half %t0 to i16
  %2 = trunc i16 %1 to i8
  store i8 %2, ptr %x0, align 1
  ret half %t0
}
