%a = type target("t", %s)
%s = type { i8 }
@g = global ptr ptrauth (ptr blockaddress(@f, %5), i32 0)
define void @f(ptr %"p") allocsize(0, 1) {
  atomicrmw add ptr %"p", i8 -1 seq_cst
  call void @llvm.f(metadata i1 -1)
  callbr void asm "", ""() #0 to label %5 []
5:
  ret void
}
attributes #0 = { cold }
