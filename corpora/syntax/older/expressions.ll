; Constant expressions and types that earlier versions of LLVM write, and LLVM 22 no longer reads.

@g = extern_weak global { [2 x i8*] }
@compared = global i1 icmp ne ({ [2 x i8*] }* @g, { [2 x i8*] }* null)
@chosen = global i32 select (i1 fcmp olt (float 1.0, float 2.0), i32 zext (i8 1 to i32), i32 sdiv exact (i32 4, i32 2))
@shifted = global i64 shl nuw (i64 and (i64 ptrtoint (i1* @compared to i64), i64 7), i64 1)
@real = global double fadd (double fneg (double 1.0), double sitofp (i32 1 to double))
@member = global i8 extractvalue ({ i8 } insertvalue ({ i8 } undef, i8 1, 0), 0)
@slot = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @g, i32 0, inrange i32 0, i32 1)

declare x86_mmx @packed(x86_mmx)
