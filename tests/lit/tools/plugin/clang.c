// Weir runs in place of LLVM's simplification, and LLVM's late passes follow.
// RUN: clang -O2 -fpass-plugin=%plugin -Xclang -fdebug-pass-manager -S -emit-llvm %s -o %t.ll 2> %t.log
// RUN: FileCheck %s --check-prefix=PASSES < %t.log
// RUN: FileCheck %s < %t.ll

// PASSES-NOT: Running pass: {{SROA|EarlyCSE|InstCombine|SimplifyCFG|Inliner|GVN}}Pass
// PASSES: Running pass: weir
// PASSES-NOT: Running pass: {{SROA|EarlyCSE|InstCombine|SimplifyCFG|Inliner|GVN|IPSCCP|JumpThreading}}Pass
// PASSES: Running pass: LoopVectorizePass
// PASSES: Running pass: InstCombinePass

// Without the plugin, the same names do show up.
// RUN: clang -O2 -Xclang -fdebug-pass-manager -S %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=LLVM
// LLVM: Running pass: SROAPass
// LLVM: Running pass: InlinerPass
// LLVM: Running pass: GVNPass

// RUN: clang -O0 -fpass-plugin=%plugin -S -emit-llvm %s -o %t.O0
// RUN: clang -O0 -S -emit-llvm %s -o - | diff - %t.O0

// Instrumentation still runs.
// RUN: clang -O2 -fpass-plugin=%plugin -fsanitize=address -S -emit-llvm %s -o - | FileCheck %s --check-prefix=ASAN
// ASAN: call void @__asan_report_load

static int scale(int x) { return 3 * x; }

// CHECK-LABEL: define {{.*}} @sum(
// CHECK-NOT: @scale
// CHECK: add <{{[0-9]+}} x i32>
// CHECK-NOT: @scale
int sum(const int *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += scale(values[i]);
  return total;
}
