; An offset for each rule that merges one. Each address is stored, so that it is not only the base of an access.

@bytes = global [20000 x i8] zeroinitializer
@pair = global [2 x i32] zeroinitializer, align 4

define i8 @addi(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 2047
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @addi_addi(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 4093
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @lui(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 8192
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @lui_addi(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 12345
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @sh1add(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 4094
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @lui_addiw(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 12287
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @sh2add(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 8188
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @sh3add(i8 %x, ptr %out) {
  %p = getelementptr i8, ptr @bytes, i32 16376
  store ptr %p, ptr %out
  %q = load ptr, ptr %out
  store i8 %x, ptr %q
  %r = load i8, ptr %q
  ret i8 %r
}

define i32 @one_offset(i32 %x) {
  %p = getelementptr i32, ptr @pair, i32 1
  %r = load i32, ptr %p
  store i32 %x, ptr %p
  ret i32 %r
}

define i32 @mixed_offsets(i32 %x) {
  %p = getelementptr i32, ptr @pair, i32 1
  store i32 %x, ptr %p
  %r = load i32, ptr @pair
  ret i32 %r
}
