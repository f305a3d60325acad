// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 --without=inline %t.ll | FileCheck %s
// RUN: %weir -Os --without=inline %t.ll | FileCheck %s --check-prefix=SMALL
// SMALL-NOT: specialized

static int square(int x) { return x * x; }

int sum(int (*f)(int), int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += f(i);
  return total;
}

// CHECK-LABEL: define {{.*}} @caller(
// CHECK: call i32 @sum.specialized(i32 {{.*}}%1)
// CHECK: call i32 @sum.specialized(i32 {{.*}}7)
// CHECK: call i32 @sum(
int caller(int (*other)(int), int n) { return sum(square, n) + sum(square, 7) + sum(other, n); }

// CHECK-LABEL: define internal i32 @sum.specialized(
// CHECK: call i32 @square(
