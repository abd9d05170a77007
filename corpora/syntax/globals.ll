; What can stand at the top level, and every property of a global.

source_filename = "dir\5Cglobals.c"
target datalayout = "e-m:e-p1:32:32-i64:64-n8:16:32:64-S128-A5-G1"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"
module asm "\09.ascii \22text\22"

$any = comdat any
$"exact match" = comdat exactmatch
$function = comdat nodeduplicate

@0 = private unnamed_addr constant i8 0
@4 = internal local_unnamed_addr global ptr @0
@"4" = global ptr @4
@any = linkonce_odr hidden global i32 0, comdat, align 16
@weak = weak protected thread_local(initialexec) global i32 0, section ".tdata", comdat($"exact match")
@common = common dso_local global i32 0, partition "part", code_model "large"
@imported = external dllimport thread_local global i32
@maybe = extern_weak dso_preemptable default global i32
@set_outside = weak_odr dllexport addrspace("G") externally_initialized global i32 0, no_sanitize_address
@copy = available_externally constant i32 1, !note !0 #0
@llvm.used = appending global [1 x ptr] [ptr @any], section "llvm.metadata"
@"\01odd \22name\22 \FF\\" = linkonce global i8 0 "key"="value"

@second_name = hidden unnamed_addr alias i32, ptr @any
@third_name = internal alias i8, getelementptr (i8, ptr @second_name, i64 1), partition "part"
@tls_name = thread_local(localexec) alias i32, ptr @weak
@chosen = ifunc void (), ptr @resolver

define internal ptr @resolver() align 32 {
  %slot = alloca i8, addrspace("A")
  ret ptr null
}

define linkonce_odr dso_local fastcc void @function() unnamed_addr nounwind section ".text.hot" partition "part"
    comdat align 64 gc "shadow-stack" prefix i32 1 prologue i8 144 personality ptr @resolver !note !0 {
  call addrspace(1) void @elsewhere()
  ret void
}

declare !note !0 extern_weak cc 11 void @numbered()
declare void @elsewhere() addrspace(1)
declare ccc void @plain()
declare aarch64_vector_pcs void @vector()
declare riscv_vls_cc(128) void @sized()

attributes #0 = { "bss-section"="zeros" }

!0 = !{}
