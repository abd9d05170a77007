; Literals, aggregates and the constant expressions of LLVM 22.

@bools = constant [2 x i1] [i1 true, i1 0]
@halves = constant [4 x half] [half 1.0, half 0xH7C01, half 0x7FF0040000000000, half 0x3E70000000000000]
@bfloats = constant [2 x bfloat] [bfloat -2.0, bfloat 0xRFF81]
@floats = constant [5 x float] [float 0x7FF0000020000000, float 0xFFF8000040000000, float 0x36A0000000000000,
                                float 0x7FF0000000000000, float 1.0e10]
@doubles = constant [5 x double] [double 0.1, double 0x7FF0000000000001, double 4.9e-324, double 1.0e+300, double 0x1]
@extended = constant x86_fp80 0xK4000C90FDAA22168C235
@quad = constant fp128 0xL00000000000000017FFF000000000000
@pair = constant ppc_fp128 0xM3FF00000000000003C90000000000000
@string = constant [9 x i8] c"a\00\22\\;é\FF\"
@empty = constant { {}, <{}>, [0 x i8] } { {} {}, <{}> <{}>, [0 x i8] [] }
@packed = constant <{ i8, ptr }> <{ i8 1, ptr null }>
@zero = global { i32, [3 x double] } zeroinitializer

@address = global i64 ptrtoint (ptr @zero to i64)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @later to i64), i64 ptrtoaddr (ptr @zero to i64)) to i32)
@field = global ptr getelementptr inbounds nuw ({ i32, [3 x double] }, ptr @zero, i64 0, i32 1, i64 2)
@table = global ptr getelementptr inrange(-8, 16) (i8, ptr @zero, i64 8)
@far = global ptr addrspace(1) addrspacecast (ptr @zero to ptr addrspace(1))
@fixed = global ptr inttoptr (i64 xor (i64 ptrtoint (ptr @zero to i64), i64 1) to ptr)
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @zero to i64) to <2 x i32>), i32 1)
@equivalent = global ptr dso_local_equivalent @function
@unchecked = global ptr no_cfi @function
@signed = global ptr ptrauth (ptr @function, i32 0, i64 1234)
@later = global i8 undef

declare void @function()
