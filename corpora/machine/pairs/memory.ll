; target: riscv64
; Loads and stores, which in machine code have no provenance.

@flag = global i32 0
declare void @use(ptr)
declare void @sync()

; expect: proved
define i8 @narrowed_load(ptr %p) {
  %word = load i64, ptr %p
  %high = lshr i64 %word, 8
  %r = trunc i64 %high to i8
  ret i8 %r
}
;| lbu a0, 1(a0); ret

; expect: refuted outside
define void @dead_load_may_fault(ptr %p) {
  ret void
}
;| ld zero, 0(a0); ret

; expect: proved
define void @dereferenceable(ptr align 8 dereferenceable(8) %p) {
  ret void
}
;| ld zero, 0(a0); ret

; expect: refuted outside
define i64 @speculated_load(ptr align 8 %p, i1 zeroext %wanted) {
  br i1 %wanted, label %yes, label %no
yes:
  %r = load i64, ptr %p
  ret i64 %r
no:
  ret i64 0
}
;| ld a0, 0(a0); bnez a1, 1f; li a0, 0; 1: ret

; expect: unknown misaligned
define i32 @misaligned(ptr %p) {
  %r = load i32, ptr %p, align 1
  ret i32 %r
}
;| lw a0, 0(a0); ret

; expect: unknown wider
define i8 @widened_load(ptr %p) {
  %r = load i8, ptr %p, align 4
  ret i8 %r
}
;| lw a0, 0(a0); ret

; expect: refuted the source does not write
define void @rewrites_its_neighbour(ptr align 2 dereferenceable(2) %p, i8 %x) {
  store i8 %x, ptr %p
  ret void
}
;| lbu t0, 1(a0); packh a1, a1, t0; sh a1, 0(a0); ret

; expect: refuted the source does not write
define void @writes_before_it_may() {
  call void @sync()
  store i32 1, ptr @flag
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); lui t0, %hi(flag); lw t1, %lo(flag)(t0); sw t1, %lo(flag)(t0); call sync
;| lui t0, %hi(flag); li t1, 1; sw t1, %lo(flag)(t0); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: proved
define void @merged_stores(ptr %p) {
  store i8 0, ptr %p, align 2
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  ret void
}
;| sh zero, 0(a0); ret

; expect: refuted value
define i64 @pointers_may_alias(ptr %p, ptr %q) {
  store i64 1, ptr %p
  %r = load i64, ptr %q
  ret i64 %r
}
;| ld t0, 0(a1); li t1, 1; sd t1, 0(a0); mv a0, t0; ret

; expect: proved
define i64 @equal_addresses_are_one_place(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  %r = load i64, ptr %q
  ret i64 %r
no:
  ret i64 0
}
;| beq a0, a1, 1f; li a0, 0; ret; 1: ld a0, 0(a0); ret

; expect: refuted value
define i32 @callee_may_write() {
  call void @sync()
  %r = load i32, ptr @flag
  ret i32 %r
}
;| addi sp, sp, -16; sd ra, 8(sp); lui t0, %hi(flag); lw t0, %lo(flag)(t0); sd t0, 0(sp); call sync
;| ld a0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: proved
define zeroext i1 @truth_is_a_whole_byte(ptr %p) {
  %r = load i1, ptr %p
  ret i1 %r
}
;| lbu a0, 0(a0); ret

; expect: refuted memory
define void @truth_is_stored_with_zeros(ptr %p, i1 %x) {
  store i1 %x, ptr %p
  ret void
}
;| sb a1, 0(a0); ret

; expect: proved
define i64 @local() {
  %slot = alloca i64
  store i64 5, ptr %slot
  call void @use(ptr %slot)
  %r = load i64, ptr %slot
  ret i64 %r
}
;| addi sp, sp, -16; sd ra, 8(sp); li t0, 5; sd t0, 0(sp); mv a0, sp; call use
;| ld a0, 0(sp); ld ra, 8(sp); addi sp, sp, 16; ret

; expect: unknown may differ
define i64 @callee_writes_the_local() {
  %slot = alloca i64
  store i64 5, ptr %slot
  call void @use(ptr %slot)
  %r = load i64, ptr %slot
  ret i64 %r
}
;| addi sp, sp, -16; sd ra, 8(sp); li t0, 5; sd t0, 0(sp); mv a0, sp; call use
;| li a0, 5; ld ra, 8(sp); addi sp, sp, 16; ret

; expect: unknown may differ
define void @local_overlaps_the_link() {
  %slot = alloca [2 x i64]
  call void @use(ptr %slot)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); mv a0, sp; call use; ld ra, 8(sp); addi sp, sp, 16; ret

; expect: unknown may differ
define i64 @local_overlaps_a_spill(i64 %x) {
  %slot = alloca [2 x i64]
  call void @use(ptr %slot)
  ret i64 %x
}
;| addi sp, sp, -32; sd ra, 24(sp); sd a0, 8(sp); mv a0, sp; call use
;| ld a0, 8(sp); ld ra, 24(sp); addi sp, sp, 32; ret

; expect: unknown may differ
define void @two_locals_overlap() {
  %a = alloca i64
  %b = alloca i64
  call void @use(ptr %a)
  call void @use(ptr %b)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); mv a0, sp; call use; mv a0, sp; call use; ld ra, 8(sp); addi sp, sp, 16; ret

; expect: unknown may differ
define void @local_is_misaligned() {
  %slot = alloca i32, align 16
  call void @use(ptr %slot)
  ret void
}
;| addi sp, sp, -16; sd ra, 8(sp); addi a0, sp, 4; call use; ld ra, 8(sp); addi sp, sp, 16; ret

; expect: unsupported given up
define void @local_is_popped_before_the_call() {
  %slot = alloca i64
  call void @use(ptr %slot)
  ret void
}
;| addi sp, sp, -16; mv a0, sp; addi sp, sp, 16; tail use

; expect: unknown may differ
define i8 @local_is_read_after_the_pop(i64 %i) {
  %slot = alloca i64
  store i64 0, ptr %slot
  %p = getelementptr i8, ptr %slot, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}
;| addi sp, sp, -16; sd zero, 0(sp); add a0, a0, sp; addi sp, sp, 16; lbu a0, 0(a0); ret

; expect: unknown may differ
define i64 @computed_store_hits_a_spill(i64 %x, i64 %i) {
  ret i64 %x
}
;| addi sp, sp, -16; sd a0, 8(sp); andi a1, a1, 8; add a1, a1, sp; sd zero, 0(a1); ld a0, 8(sp); addi sp, sp, 16; ret

; expect: proved
define i64 @scratch_space(i64 %x, i64 %i) {
  ret i64 %x
}
;| addi sp, sp, -16; sd a0, 8(sp); sd a0, 0(sp); andi a1, a1, 8; add a1, a1, sp; ld a0, 0(a1); addi sp, sp, 16; ret

; expect: proved
define i32 @volatile() {
  %first = load volatile i32, ptr @flag
  %second = load volatile i32, ptr @flag
  ret i32 %second
}
;| lui t0, %hi(flag); lw a0, %lo(flag)(t0); lw a0, %lo(flag)(t0); ret

; expect: unknown may differ
define i32 @volatile_is_dropped() {
  %first = load volatile i32, ptr @flag
  %second = load volatile i32, ptr @flag
  ret i32 %second
}
;| lui t0, %hi(flag); lw a0, %lo(flag)(t0); ret

; expect: unsupported volatile
define void @volatile_through_a_pointer(ptr %p) {
  %r = load volatile i32, ptr %p
  ret void
}
;| ret
