// Pins which of LLVM's passes run on a function after Weir, in weir-cc and in the plugin alike.
// DEFINE: %{list} = -O2 --target=x86_64-linux-gnu -c -emit-llvm -Xclang -fdebug-pass-manager %s -o /dev/null 2>&1 \
// DEFINE:   | sed -n 's/^Running pass: \([A-Za-z0-9]*\) on \(loop .* in function \)\?\([a-z]*\).*/\3 \1/p' \
// DEFINE:   | sed -n '/ RecomputeGlobalsAAPass/,$p' | grep -v '^ \|Remarks\|Verifier'
// RUN: weir-cc %{list} > %t
// RUN: FileCheck %s --match-full-lines < %t
// RUN: clang -fpass-plugin=%plugin %{list} | diff - %t
// RUN: weir-cc -flto %{list} | FileCheck %s --check-prefix=BEFORE-LINK

void observe(int);

int plain(int x) { return x ? x * 3 : 7; }

void calling(int n) {
  while (n--)
    observe(n);
}

void packed(double *restrict out, const double *in) { out[0] = in[0] * 2, out[1] = in[1] * 3; }

void vectorized(int *row, int n) {
  for (int i = 0; i < n; i++)
    row[i] *= 5;
}

// BEFORE-LINK-NOT: {{Vectorize|Unroll}}
// BEFORE-LINK: vectorized InstCombinePass
// BEFORE-LINK-NOT: {{Vectorize|Unroll}}

// CHECK: plain LowerConstantIntrinsicsPass
// CHECK-NEXT: plain LoopSimplifyPass
// CHECK-NEXT: plain LCSSAPass
// CHECK-NEXT: plain InferAlignmentPass
// CHECK-NEXT: plain InstCombinePass
// CHECK-NEXT: plain SimplifyCFGPass
// CHECK-NEXT: plain InferAlignmentPass
// CHECK-NEXT: plain LoopSimplifyPass
// CHECK-NEXT: plain LCSSAPass
// CHECK-NEXT: plain InstSimplifyPass
// CHECK-NEXT: plain TailCallElimPass
// CHECK-NEXT: plain SimplifyCFGPass
// CHECK-NEXT: calling LowerConstantIntrinsicsPass
// CHECK-NEXT: calling LoopSimplifyPass
// CHECK-NEXT: calling LCSSAPass
// CHECK-NEXT: calling LoopRotatePass
// CHECK-NEXT: calling InferAlignmentPass
// CHECK-NEXT: calling InstCombinePass
// CHECK-NEXT: calling SimplifyCFGPass
// CHECK-NEXT: calling InferAlignmentPass
// CHECK-NEXT: calling LoopSimplifyPass
// CHECK-NEXT: calling LCSSAPass
// CHECK-NEXT: calling LoopSinkPass
// CHECK-NEXT: calling InstSimplifyPass
// CHECK-NEXT: calling TailCallElimPass
// CHECK-NEXT: calling SimplifyCFGPass
// CHECK-NEXT: packed LowerConstantIntrinsicsPass
// CHECK-NEXT: packed LoopSimplifyPass
// CHECK-NEXT: packed LCSSAPass
// CHECK-NEXT: packed InjectTLIMappings
// CHECK-NEXT: packed InferAlignmentPass
// CHECK-NEXT: packed InstCombinePass
// CHECK-NEXT: packed SimplifyCFGPass
// CHECK-NEXT: packed SLPVectorizerPass
// CHECK-NEXT: packed VectorCombinePass
// CHECK-NEXT: packed InstCombinePass
// CHECK-NEXT: packed InferAlignmentPass
// CHECK-NEXT: packed LoopSimplifyPass
// CHECK-NEXT: packed LCSSAPass
// CHECK-NEXT: packed InstSimplifyPass
// CHECK-NEXT: packed TailCallElimPass
// CHECK-NEXT: packed SimplifyCFGPass
// CHECK-NEXT: vectorized LowerConstantIntrinsicsPass
// CHECK-NEXT: vectorized LoopSimplifyPass
// CHECK-NEXT: vectorized LCSSAPass
// CHECK-NEXT: vectorized LoopRotatePass
// CHECK-NEXT: vectorized LoopDistributePass
// CHECK-NEXT: vectorized InjectTLIMappings
// CHECK-NEXT: vectorized LoopVectorizePass
// CHECK-NEXT: vectorized DropUnnecessaryAssumesPass
// CHECK-NEXT: vectorized InferAlignmentPass
// CHECK-NEXT: vectorized LoopLoadEliminationPass
// CHECK-NEXT: vectorized InstCombinePass
// CHECK-NEXT: vectorized SimplifyCFGPass
// CHECK-NEXT: vectorized SLPVectorizerPass
// CHECK-NEXT: vectorized VectorCombinePass
// CHECK-NEXT: vectorized LoopUnrollPass
// CHECK-NEXT: vectorized WarnMissedTransformationsPass
// CHECK-NEXT: vectorized SROAPass
// CHECK-NEXT: vectorized InferAlignmentPass
// CHECK-NEXT: vectorized InstCombinePass
// CHECK-NEXT: vectorized LoopSimplifyPass
// CHECK-NEXT: vectorized LCSSAPass
// CHECK-NEXT: vectorized LICMPass
// CHECK-NEXT: vectorized LICMPass
// CHECK-NEXT: vectorized LoopSinkPass
// CHECK-NEXT: vectorized InstSimplifyPass
// CHECK-NEXT: vectorized TailCallElimPass
// CHECK-NEXT: vectorized SimplifyCFGPass
