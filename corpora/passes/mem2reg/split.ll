%pair = type { i8, ptr }

define ptr @fields(i8 %x, ptr %p) {
  %object = alloca %pair
  call void @llvm.lifetime.start.p0(ptr %object)
  call void @llvm.memset.p0.i64(ptr %object, i8 0, i64 16, i1 false)
  %second = getelementptr inbounds %pair, ptr %object, i32 0, i32 1
  %null = load ptr, ptr %second
  store ptr %null, ptr %p
  store i8 %x, ptr %object
  store ptr %p, ptr %second
  %r = load ptr, ptr %second
  call void @llvm.lifetime.end.p0(ptr %object)
  ret ptr %r
}

define %pair @aggregate(%pair %x, i8 %y) {
  %object = alloca %pair
  store %pair %x, ptr %object
  store i8 %y, ptr %object
  %r = load %pair, ptr %object
  ret %pair %r
}

; Poison in %x does not reach the result.
define i16 @overwritten_in_halves(i16 %x, i8 %low, i8 %high) {
  %object = alloca i16
  store i16 %x, ptr %object
  store i8 %low, ptr %object
  %second = getelementptr i8, ptr %object, i64 1
  store i8 %high, ptr %second
  %r = load i16, ptr %object
  ret i16 %r
}

; Poison in the second lane does not reach the first.
define <2 x i8> @lanes(<2 x i8> %v, i8 %x) {
  %object = alloca <2 x i8>
  store <2 x i8> %v, ptr %object
  %second = getelementptr i8, ptr %object, i64 1
  store i8 %x, ptr %second
  %r = load <2 x i8>, ptr %object
  ret <2 x i8> %r
}

define i16 @filled_with_a_variable(i8 %byte) {
  %object = alloca [4 x i8], align 2
  call void @llvm.memset.p0.i64(ptr %object, i8 %byte, i64 4, i1 false)
  %r = load i16, ptr %object
  ret i16 %r
}

define i8 @copied_in(ptr %p) {
  %object = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %object, ptr %p, i64 4, i1 false)
  store i8 0, ptr %p
  %third = getelementptr i8, ptr %object, i64 2
  %r = load i8, ptr %third
  ret i8 %r
}

define void @copied_out(ptr %p, i8 %x, i8 %y) {
  %object = alloca [2 x i8]
  store i8 %x, ptr %object
  %second = getelementptr i8, ptr %object, i64 1
  store i8 %y, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %object, i64 2, i1 false)
  ret void
}

; The bytes may be those of a pointer, which an integer would not carry to %q.
define i64 @keep_copied_through(ptr %p, ptr %q) {
  %object = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %object, ptr %p, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %object, i64 8, i1 false)
  %r = load i64, ptr %object
  ret i64 %r
}

define ptr @keep_pointer_read_as_bytes(ptr %p) {
  %object = alloca ptr
  store ptr %p, ptr %object
  %byte = load i8, ptr %object
  store i8 %byte, ptr %p
  %r = load ptr, ptr %object
  ret ptr %r
}

define i8 @keep_variable_index(i64 %i) {
  %object = alloca [4 x i8]
  store i8 1, ptr %object
  %element = getelementptr i8, ptr %object, i64 %i
  %r = load i8, ptr %element
  ret i8 %r
}
