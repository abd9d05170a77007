; Every computation on values, with each flag that it takes.

define i32 @integers(i32 %a, i32 %b) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nsw nuw i32 %add, -1
  %mul = mul nuw i32 %sub, u0xFF
  %udiv = udiv exact i32 %mul, s0xF0
  %sdiv = sdiv i32 %udiv, 4294967295
  %urem = urem i32 %sdiv, zeroinitializer
  %srem = srem i32 %urem, undef
  %shl = shl nsw i32 %srem, poison
  %lshr = lshr exact i32 %shl, 1
  %ashr = ashr exact i32 %lshr, 2
  %and = and i32 %ashr, %a
  %or = or disjoint i32 %and, %b
  %xor = xor i32 %or, %a
  %frozen = freeze i32 %xor
  %less = icmp samesign ult i32 %frozen, %a
  %either = select i1 %less, i32 %a, i32 %b
  ret i32 %either
}

define i200 @wide(i200 %a) {
  %sum = add i200 %a, -803469022129495137770981046170581301261101496891396417650688
  ret i200 %sum
}

define float @floats(float %a, float %b) {
  %add = fadd fast float %a, %b
  %sub = fsub nnan ninf float %add, 1.5
  %mul = fmul nsz arcp float %sub, -0.0
  %div = fdiv contract afn float %mul, +2.5e3
  %rem = frem reassoc float %div, 0x3FB99999A0000000
  %neg = fneg nnan float %rem
  %never = fcmp false float %a, %b
  %order = fcmp nsz uno float %neg, %b
  %either = select nnan i1 %order, float %a, float %b
  ret float %either
}

define void @casts(i32 %i, float %f, ptr %p, <2 x ptr> %ps, <1 x ptr> %one) {
  %1 = trunc nuw nsw i32 %i to i8
  %2 = zext nneg i32 %i to i64
  %3 = sext i32 %i to i33
  %4 = fptrunc nnan float %f to bfloat
  %5 = fpext float %f to x86_fp80
  %6 = fptoui float %f to i7
  %7 = fptosi float %f to i128
  %8 = uitofp nneg i32 %i to half
  %9 = sitofp i32 %i to fp128
  %10 = ptrtoint <2 x ptr> %ps to <2 x i16>
  %11 = ptrtoaddr ptr %p to i64
  %12 = inttoptr i32 %i to ptr addrspace(3)
  %13 = bitcast float %f to <4 x i8>
  %14 = bitcast <1 x ptr> %one to ptr
  %15 = addrspacecast ptr %p to ptr addrspace(1)
  ret void
}

define <3 x i8> @vectors(<2 x i8> %v, <vscale x 4 x i32> %s) {
  %lane = extractelement <2 x i8> %v, i64 1
  %set = insertelement <2 x i8> %v, i8 %lane, i1 false
  %less = icmp slt <2 x i8> %set, splat (i8 3)
  %pick = select <2 x i1> %less, <2 x i8> %v, <2 x i8> <i8 1, i8 poison>
  %all = shufflevector <vscale x 4 x i32> %s, <vscale x 4 x i32> poison, <vscale x 2 x i32> zeroinitializer
  %none = shufflevector <2 x i8> %v, <2 x i8> %v, <4 x i32> undef
  %mixed = shufflevector <2 x i8> %pick, <2 x i8> %v, <3 x i32> <i32 3, i32 undef, i32 0>
  ret <3 x i8> %mixed
}

define i8 @aggregates({ i32, [2 x i8] } %pair) {
  %set = insertvalue { i32, [2 x i8] } %pair, i8 7, 1, 0
  %get = extractvalue { i32, [2 x i8] } %set, 1, 1, !note !{}
  ret i8 %get
}
