; Address selection on x86-64. A line that starts with `;>` is a part of the code of the function above it.

@table = dso_local global [64 x i32] zeroinitializer
@mine = dso_local thread_local(localexec) global [8 x i32] zeroinitializer

define i8 @const(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 -2147483648
  %v = load i8, ptr %a
  ret i8 %v
}
;> -0x80000000(%rdi)

define i8 @const_too_large(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2147483648
  %v = load i8, ptr %a
  ret i8 %v
}
;> movzbl (%rdi,%r

define i32 @sym(i64 %i) {
  %a = getelementptr [64 x i32], ptr @table, i64 0, i64 %i
  %b = getelementptr i8, ptr %a, i64 -4
  %v = load i32, ptr %b
  ret i32 %v
}
;> table-4(,%rdi,4)

define i32 @sym_too_far() {
  %v = load i32, ptr getelementptr (i8, ptr @table, i64 16777216)
  ret i32 %v
}
;> mov $table,
;> 0x1000000(%r

define i32 @rip() {
  %v = load i32, ptr getelementptr (i8, ptr @table, i64 8)
  ret i32 %v
}
;> table+8(%rip)

define i8 @slot(i64 %i) {
  %object = alloca [8 x i8]
  %start = ptrtoint ptr %object to i64
  %sum = add i64 %i, %start
  %a = inttoptr i64 %sum to ptr
  %v = load volatile i8, ptr %a
  ret i8 %v
}
;> (%rsp,%rdi)

define i64 @shl_add(ptr %p, i64 %i) {
  %j = add i64 %i, 3
  %a = getelementptr i64, ptr %p, i64 %j
  %v = load i64, ptr %a
  ret i64 %v
}
;> 0x18(%rdi,%rsi,8)

define i64 @narrow_sum_stays(ptr %p, i32 %i) {
  %j = add i32 %i, 3
  %wide = zext i32 %j to i64
  %a = getelementptr i64, ptr %p, i64 %wide
  %v = load i64, ptr %a
  ret i64 %v
}
;> add $3, %esi
;> mov (%rdi,%rsi,8)

define i64 @mul(i64 %x) {
  %r = mul i64 %x, 9
  ret i64 %r
}
;> lea (%rdi,%rdi,8)

define i64 @mul_add(i64 %x) {
  %y = add i64 %x, 2
  %r = mul i64 %y, 5
  ret i64 %r
}
;> lea 0xa(%rdi,%rdi,4)

define i8 @or(i64 %x) {
  %y = shl i64 %x, 3
  %z = or i64 %y, 5
  %a = inttoptr i64 %z to ptr
  %v = load i8, ptr %a
  ret i8 %v
}
;> 5(,%rdi,8)

define i8 @or_that_overlaps(i64 %x) {
  %z = or i64 %x, 1
  %a = inttoptr i64 %z to ptr
  %v = load i8, ptr %a
  ret i8 %v
}
;> or $1,

define i32 @sub(i64 %x) {
  %z = sub i64 ptrtoint (ptr @table to i64), %x
  %a = inttoptr i64 %z to ptr
  %v = load i32, ptr %a
  ret i32 %v
}
;> neg %r
;> table(%r

define i8 @mask_shl(ptr %p, i64 %x) {
  %y = shl i64 %x, 2
  %z = and i64 %y, 1020
  %a = getelementptr i8, ptr %p, i64 %z
  %v = load i8, ptr %a
  ret i8 %v
}
;> movzbl %sil,
;> ,4)

define i8 @mask_lshr(ptr %p, i64 %x) {
  %y = lshr i64 %x, 50
  %z = and i64 %y, 16376
  %a = getelementptr i8, ptr %p, i64 %z
  %v = load i8, ptr %a
  ret i8 %v
}
;> shr $0x35,
;> ,8)

define i8 @mask_byte(ptr %p, i64 %x) {
  %y = lshr i64 %x, 6
  %z = and i64 %y, 1020
  %a = getelementptr i8, ptr %p, i64 %z
  %v = load i8, ptr %a
  ret i8 %v
}
;> shr $8,
;> ,4)

define i32 @thread_local(i64 %i) {
  %a = getelementptr [8 x i32], ptr @mine, i64 0, i64 %i
  %v = load i32, ptr %a
  ret i32 %v
}
;> %fs:mine@tpoff(,%rdi,4)

define i32 @tls_self(i64 %offset) {
  %self = load ptr, ptr addrspace(257) null
  %a = getelementptr i8, ptr %self, i64 %offset
  %v = load i32, ptr %a
  ret i32 %v
}
;> mov %fs:(%rdi),

define ptr @tls_self_as_a_value() {
  %self = load ptr, ptr addrspace(257) null
  %a = getelementptr i8, ptr %self, i64 8
  ret ptr %a
}
;> mov %fs:0,

define void @segment(ptr addrspace(256) %p, i64 %i) {
  %a = getelementptr i16, ptr addrspace(256) %p, i64 %i
  store i16 7, ptr addrspace(256) %a
  ret void
}
;> movw $7, %gs:(%rdi,%rsi,2)

define i8 @tidy_scale(i64 %x) {
  %y = shl i64 %x, 1
  %a = inttoptr i64 %y to ptr
  %v = load i8, ptr %a
  ret i8 %v
}
;> (%rdi,%rdi)

define void @asm(ptr %p, i64 %i, ptr addrspace(256) %q) {
  %j = add i64 %i, 1
  %a = getelementptr i32, ptr %p, i64 %j
  call void asm sideeffect "incl $0; decl $1; notl $2; negl $3", "=*m,*o,*v,*X"(ptr elementtype(i32) %a, ptr elementtype(i32) @table, ptr elementtype(i32) @mine, ptr addrspace(256) elementtype(i32) %q)
  ret void
}
;> incl 4(%rdi,%rsi,4); decl table(%rip); notl %fs:mine@tpoff; negl (%rdx)
