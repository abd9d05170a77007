source_filename = "<stdin>"

define half @f(half %x0, half %x1) {
  %1 = fneg nsz half %x1
  %t1 = fdiv nsz half %1, %x0
  ret half %t1
}
