; A function for each line of freeze.rules. An odd width, a vector or a second use keeps an earlier rule away.

define i8 @freeze.needless(i8 noundef %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define ptr @freeze.needless.2(ptr noundef %x) {
  %r = freeze ptr %x
  ret ptr %r
}

define i8 @freeze.undefined() {
  %r = freeze i8 undef
  ret i8 %r
}
