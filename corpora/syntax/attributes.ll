; Attributes of each shape, inline and in groups.

%pair = type { i32, i32 }

declare noundef nonnull align 8 dereferenceable(16) ptr @pointers(
    ptr noalias captures(address_is_null,ret: address,  provenance) %a, ptr byval(%pair) align(4),
    ptr dereferenceable_or_null(8) nofree returned, ptr writable dead_on_unwind initializes((0, 4), (8, 12)))
declare range(i8 -3, 100) i8 @numbers(i8 zeroext range(i8 1, 255), <2 x i1> range(i1 0, 1), i32 range(i32 0, 0) "key")
declare nofpclass(nan ninf) float @floats(double nofpclass(all), [2 x <2 x half>] nofpclass(96), float nofpclass(snan psub))
declare void @results(ptr sret([4 x i8]), i32 inreg signext, ptr byref(i8))
declare ptr @allocate(i64, i64 allocalign) allockind("alloc,aligned") allocsize(0, 1) "alloc-family"="malloc"

declare void @no_memory() memory(none)
declare void @some_memory() memory(read, argmem: readwrite, inaccessiblemem: none)
declare void @special_memory() memory(errnomem : write, target_mem0: read, target_mem1: write)
declare void @inline() alignstack(16) uwtable(sync) vscale_range(1,16) "empty"="" "quote\22"="\0A"
declare void @groups() cold #1 #2 #9

define void @calls(ptr %p) #2 {
  %r = tail call noundef ptr @pointers(ptr nonnull %p, ptr byval(%pair) %p, ptr %p, ptr %p) nounwind #3
  ret void
}

attributes #1 = { alignstack=8 uwtable "key"="first" }
attributes #2 = { align=16 nounwind "key"="second" }
attributes #3 = { memory(argmem: read) }
