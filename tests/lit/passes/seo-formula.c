// Ports that long formulas give their first values again are constants.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

void use(int);

// CHECK-LABEL: define {{.*}} @f(
// CHECK-NOT: mul
// CHECK: call void @use(i32 noundef 12)
// CHECK-NOT: mul
// CHECK: ret void
void f(int n) {
  int a = 3, b = 4, c = 5;
  for (int i = 0; i < n; i++) {
    a = (a * b - c * 2 + 1) * (c - b);
    b = (a * a - c) * (b - a);
    c = (b * b - a * a - 2) * (c - b);
    use(a + b + c);
  }
}
