; RUN: %roundtrips-exactly

define void @integers(i32 %a, i32 %b, i1 %c) {
  %add = add nuw nsw i32 %a, %b
  %plain = add i32 %a, %b
  %sub = sub nuw i32 %a, %b
  %mul = mul nsw i32 3, %a
  %shl = shl nuw i32 %a, 2
  %udiv = udiv exact i32 %a, %b
  %ashr = ashr exact i32 %a, 1
  %or = or disjoint i32 %a, %b
  %zext = zext nneg i32 %a to i64
  %trunc = trunc nuw nsw i32 %a to i8
  %float = uitofp nneg i32 %a to float
  %less = icmp samesign ult i32 %a, %b
  %frozen = freeze i32 %a
  ret void
}

define void @floats(float %a, float %b, i1 %c) {
  %add = fadd fast float %a, %b
  %mul = fmul nnan ninf float %a, %b
  %div = fdiv arcp contract float %a, %b
  %neg = fneg nsz float %a
  %less = fcmp nnan olt float %a, %b
  %pick = select nsz i1 %c, float %a, float %b
  %wide = fpext ninf float %a to double
  %root = call afn reassoc float @llvm.sqrt.f32(float %a)
  ret void
}

define void @addresses(ptr %p, i64 %i) {
  %inbounds = getelementptr inbounds { i32, [4 x i16] }, ptr %p, i64 %i, i32 1, i64 2
  %nuw = getelementptr nuw i8, ptr %p, i64 %i
  %nusw = getelementptr nusw i32, ptr %p, i64 1
  %far = addrspacecast ptr %p to ptr addrspace(1)
  %address = ptrtoaddr ptr %p to i64
  ret void
}
