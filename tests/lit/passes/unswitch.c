// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O3 --passes=promote,simplify,rotate,simplify,hoist,unswitch %t.ll | FileCheck %s

// CHECK-LABEL: define {{.*}} @two_loops(
// CHECK: [[MODE:%.*]] = icmp ne i32 %2, 0
// CHECK: br i1 [[MODE]]
// CHECK: phi
// CHECK-NOT: [[MODE]]
// CHECK: phi
// CHECK-NOT: [[MODE]]
// CHECK: ret
void two_loops(volatile int *p, int n, int mode) {
  for (int i = 0; i < n; i++)
    if (mode) p[0] = i; else p[1] = p[2];
}

// The loop may never test the condition, which may be poison.
// CHECK-LABEL: define {{.*}} @frozen(
// CHECK: freeze i1
void frozen(volatile int *p, int n, int mode) {
  for (int i = 0; i < n; i++)
    if (p[3]) {
      if (mode + 1 > n) p[0] = i; else p[1] = p[2];
    }
}
