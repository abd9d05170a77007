; Allocation, addresses, accesses and atomics.

%node = type { i32, [4 x <2 x i16>] }

define void @plain(ptr %p, <2 x ptr> %ps, i16 %n) {
  %one = alloca %node
  %many = alloca i8, i16 %n, align 4294967296
  %far = alloca inalloca i8, align 2, addrspace(5), !note !{}
  %same = getelementptr i8, ptr %p
  %lane = getelementptr inbounds nuw %node, ptr %p, i16 %n, i32 1, i64 3, i8 1
  %each = getelementptr nusw %node, <2 x ptr> %ps, i64 0, <2 x i32> <i32 1, i32 1>
  %fan = getelementptr i32, ptr %p, <2 x i64> splat (i64 1), !note !{}
  %value = load volatile i32, ptr %p, align 1, !range !0, !noundef !{}
  %pointer = load ptr, ptr %p, !nonnull !{}, !align !1, !dereferenceable !1
  store %node zeroinitializer, ptr %one
  store volatile i32 %value, ptr addrspace(5) %far, align 2, !nontemporal !{i32 1}
  ret void
}

define i1 @atomic(ptr %p) {
  %seen = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic i32 %seen, ptr %p seq_cst, align 4
  fence syncscope("agent") acq_rel
  %old = atomicrmw volatile umax ptr %p, i32 %seen monotonic, align 8, !note !{}
  %sum = atomicrmw fadd ptr %p, float 1.0 release
  %both = cmpxchg weak volatile ptr %p, i32 %old, i32 0 acq_rel monotonic, align 4
  %done = extractvalue { i32, i1 } %both, 1
  ret i1 %done
}

!0 = !{i32 0, i32 4, i32 8, i32 12}
!1 = !{i64 8}
