source_filename = "<stdin>"

define ptr @f(ptr %x0, ptr %x1) {
  ret ptr %x1
}
