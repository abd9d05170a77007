; The C library for the execution oracle. The interpreter finds what is undefined in a call by running these.
; STRICT is `, !noundef !{}` in the source, which must be defined by any reading of the standard, and nothing in the target.

declare ptr @malloc(i64 noundef)
declare ptr @calloc(i64 noundef, i64 noundef)
declare void @free(ptr noundef)

@bench.blocks = internal global [32 x { ptr, i64 }] zeroinitializer
@bench.count = internal global i64 0

define internal ptr @bench.note(ptr %block, i64 %size) {
  %count = load i64, ptr @bench.count
  %entry = getelementptr { ptr, i64 }, ptr @bench.blocks, i64 %count
  %sized = getelementptr { ptr, i64 }, ptr %entry, i64 0, i32 1
  store ptr %block, ptr %entry
  store i64 %size, ptr %sized
  %next = add i64 %count, 1
  store i64 %next, ptr @bench.count
  ret ptr %block
}

define ptr @bench.malloc(i64 noundef %size) {
  %block = call ptr @malloc(i64 %size)
  %noted = call ptr @bench.note(ptr %block, i64 %size)
  ret ptr %noted
}

define ptr @bench.calloc(i64 noundef %count, i64 noundef %each) {
  %block = call ptr @calloc(i64 %count, i64 %each)
  %size = mul i64 %count, %each
  %noted = call ptr @bench.note(ptr %block, i64 %size)
  ret ptr %noted
}

define void @bench.free(ptr noundef %block) {
  call void @free(ptr %block)
  ret void
}

; Null is found in the first entry that is not in use, with no bytes.
define ptr @bench.realloc(ptr noundef %old, i64 noundef range(i64 1, 0) %size) {
start:
  br label %search
search:
  %entry = phi ptr [ @bench.blocks, %start ], [ %next, %search ]
  %next = getelementptr { ptr, i64 }, ptr %entry, i64 1
  %block = load ptr, ptr %entry
  %is_it = icmp eq ptr %block, %old
  br i1 %is_it, label %found, label %search
found:
  %sized = getelementptr { ptr, i64 }, ptr %entry, i64 0, i32 1
  %had = load i64, ptr %sized
  %kept = call i64 @llvm.umin.i64(i64 %had, i64 %size)
  %new = call ptr @bench.malloc(i64 %size)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 %kept, i1 false)
  call void @free(ptr %old)
  ret ptr %new
}

; The position of the first byte that is `wanted`, or zero if `ends`, or else `limit`.
define internal i64 @bench.find(ptr %text, i8 %wanted, i1 %ends, i64 %limit) {
start:
  br label %test
test:
  %at = phi i64 [ 0, %start ], [ %next, %look ]
  %is_over = icmp eq i64 %at, %limit
  br i1 %is_over, label %done, label %look
look:
  %address = getelementptr i8, ptr %text, i64 %at
  %byte = load i8, ptr %address STRICT
  %is_wanted = icmp eq i8 %byte, %wanted
  %is_zero = icmp eq i8 %byte, 0
  %is_end = and i1 %is_zero, %ends
  %stops = or i1 %is_wanted, %is_end
  %next = add i64 %at, 1
  br i1 %stops, label %done, label %test
done:
  ret i64 %at
}

define i64 @bench.strlen(ptr noundef %text) {
  %length = call i64 @bench.find(ptr %text, i8 0, i1 true, i64 -1)
  ret i64 %length
}

define ptr @bench.memchr(ptr noundef %text, i32 noundef %character, i64 noundef %limit) {
  %wanted = trunc i32 %character to i8
  %at = call i64 @bench.find(ptr %text, i8 %wanted, i1 false, i64 %limit)
  %address = getelementptr i8, ptr %text, i64 %at
  %is_missing = icmp eq i64 %at, %limit
  %found = select i1 %is_missing, ptr null, ptr %address
  ret ptr %found
}

define ptr @bench.strchr(ptr noundef %text, i32 noundef %character) {
  %length = call i64 @bench.strlen(ptr %text)
  %size = add i64 %length, 1
  %found = call ptr @bench.memchr(ptr %text, i32 %character, i64 %size)
  ret ptr %found
}

define ptr @bench.stpcpy(ptr noundef %to, ptr noundef %from) {
  %length = call i64 @bench.strlen(ptr %from)
  %size = add i64 %length, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  %end = getelementptr i8, ptr %to, i64 %length
  ret ptr %end
}

define ptr @bench.strcpy(ptr noundef %to, ptr noundef %from) {
  %end = call ptr @bench.stpcpy(ptr %to, ptr %from)
  ret ptr %to
}

; Any number of the right sign. It reads on after a difference, unless it compares strings.
define internal i32 @bench.compare(ptr %left, ptr %right, i1 %ends, i64 %limit) {
start:
  br label %test
test:
  %at = phi i64 [ 0, %start ], [ %next, %look ]
  %earlier = phi i32 [ 0, %start ], [ %order, %look ]
  %is_over = icmp eq i64 %at, %limit
  br i1 %is_over, label %done, label %look
look:
  %in_left = getelementptr i8, ptr %left, i64 %at
  %in_right = getelementptr i8, ptr %right, i64 %at
  %a = load i8, ptr %in_left STRICT
  %b = load i8, ptr %in_right STRICT
  %here = call i32 @llvm.ucmp.i32.i8(i8 %a, i8 %b)
  %was_equal = icmp eq i32 %earlier, 0
  %order = select i1 %was_equal, i32 %here, i32 %earlier
  %differs = icmp ne i32 %order, 0
  %is_zero = icmp eq i8 %a, 0
  %is_settled = or i1 %differs, %is_zero
  %stops = select i1 %ends, i1 %is_settled, i1 false
  %next = add i64 %at, 1
  br i1 %stops, label %done, label %test
done:
  %sign = phi i32 [ %earlier, %test ], [ %order, %look ]
  %is_equal = icmp eq i32 %sign, 0
  br i1 %is_equal, label %equal, label %unequal
equal:
  ret i32 0
unequal:
  %any = freeze i30 poison
  %wide = zext i30 %any to i32
  %size = add i32 %wide, 1
  %result = mul i32 %sign, %size
  ret i32 %result
}

define i32 @bench.strncmp(ptr noundef %left, ptr noundef %right, i64 noundef %limit) {
  %order = call i32 @bench.compare(ptr %left, ptr %right, i1 true, i64 %limit)
  ret i32 %order
}

define i32 @bench.strcmp(ptr noundef %left, ptr noundef %right) {
  %order = call i32 @bench.strncmp(ptr %left, ptr %right, i64 -1)
  ret i32 %order
}

define i32 @bench.memcmp(ptr noundef %left, ptr noundef %right, i64 noundef %limit) {
  %order = call i32 @bench.compare(ptr %left, ptr %right, i1 false, i64 %limit)
  ret i32 %order
}

define i32 @bench.bcmp(ptr noundef %left, ptr noundef %right, i64 noundef %limit) {
start:
  %order = call i32 @bench.memcmp(ptr %left, ptr %right, i64 %limit)
  %any = freeze i1 poison
  %opposite = sub i32 0, %order
  %result = select i1 %any, i32 %opposite, i32 %order
  ret i32 %result
}
