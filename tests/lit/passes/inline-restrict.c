// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

static void add(int *restrict to, int *from, int n) {
  for (int i = 0; i < n; i++) to[i] += from[i];
}

// Each activation has its own scope.
// CHECK-LABEL: define {{.*}} @twice(
// CHECK: @llvm.experimental.noalias.scope.decl(metadata [[FIRST:![0-9]+]])
// CHECK: load {{.*}} !noalias [[FIRST]]
// CHECK: store {{.*}} !alias.scope [[FIRST]]
// CHECK-NOT: [[FIRST]])
// CHECK: @llvm.experimental.noalias.scope.decl(metadata [[SECOND:![0-9]+]])
// CHECK: store {{.*}} !alias.scope [[SECOND]]
void twice(int *a, int *b, int n) {
  add(a, b, n);
  add(b, a, n);
}
