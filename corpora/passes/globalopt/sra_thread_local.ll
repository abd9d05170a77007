; fires: glob.sra
; gives: @g.1 = internal thread_local unnamed_addr addrspace(1) global i32 2, align 4
@g = internal thread_local addrspace(1) global [2 x i32] [i32 1, i32 2], align 8

define i32 @swap(i32 %x) {
  %g = call ptr addrspace(1) @llvm.threadlocal.address.p1(ptr addrspace(1) @g)
  %p = getelementptr inbounds i32, ptr addrspace(1) %g, i64 1
  %old = load i32, ptr addrspace(1) %p
  store i32 %x, ptr addrspace(1) %p
  ret i32 %old
}
