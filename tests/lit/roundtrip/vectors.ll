; RUN: %roundtrips-exactly

define <4 x i32> @fixed(<4 x i32> %a, <4 x ptr> %pointers, i32 %x) {
  %sum = add nsw <4 x i32> %a, splat (i32 1)
  %reversed = shufflevector <4 x i32> %a, <4 x i32> %sum, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %mixed = shufflevector <4 x i32> %a, <4 x i32> %sum, <4 x i32> <i32 0, i32 5, i32 poison, i32 7>
  %lane = extractelement <4 x i32> %mixed, i32 %x
  %changed = insertelement <4 x i32> %reversed, i32 %lane, i64 2
  %mask = icmp slt <4 x i32> %changed, zeroinitializer
  %next = getelementptr i32, <4 x ptr> %pointers, i64 1
  %loaded = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> align 4 %next, <4 x i1> %mask, <4 x i32> %a)
  %result = select <4 x i1> %mask, <4 x i32> %loaded, <4 x i32> %sum
  ret <4 x i32> %result
}

define <vscale x 4 x i32> @scalable(<vscale x 4 x i32> %a) {
  %slot = alloca <vscale x 4 x i32>
  store <vscale x 4 x i32> %a, ptr %slot
  %b = load <vscale x 4 x i32>, ptr %slot
  ret <vscale x 4 x i32> %b
}

define i8 @aggregates({ i32, { i8, i8 } } %a) {
  %b = insertvalue { i32, { i8, i8 } } %a, i8 7, 1, 0
  %c = extractvalue { i32, { i8, i8 } } %b, 1, 1
  ret i8 %c
}
