; Named types that are used before their definition, and the types without a model.

%outer = type { %inner, [2 x %inner], ptr }
%inner = type <{ i8, %"with space" }>
%"with space" = type {}
%hidden = type opaque
%0 = type { i1 }
%word = type i32
%words = type <4 x %word>

@late = external global %late
@unknown = external global %hidden
@nested = global %outer zeroinitializer

declare %0 @named(%words, <vscale x 2 x ptr addrspace(7)>, i8388608)
declare void @special(target("spirv.Image", float, 1, 0), ppc_fp128, ...)
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)

%late = type { %0 }
