// RUN: weir-cc -O2 -S -emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: define {{.*}} @count(
// CHECK: @llvm.vector.reduce.add
int count(int *p, int n) {
  int found = 0;
  for (int i = 0; i < n; i++)
    if (p[i] != 7) found++;
  return found;
}
