// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -Oz --passes=promote,simplify,outline %t.ll | FileCheck %s
// RUN: %weir -Os --passes=promote,simplify,outline %t.ll | FileCheck %s --check-prefix=HOT

int act(int, int, int);
#define REPEATED(x) if (act(x, 1, 2)) act(x, 3, 4); act(x, 5, 6); x = act(x, 7, 8);

// CHECK-LABEL: define {{.*}} @first(
// CHECK-NEXT: [[X:%.*]] = call i32 @first.outlined(i32 %0)
// CHECK-NEXT: ret i32 [[X]]
int first(int x) { REPEATED(x) return x; }

// CHECK-LABEL: define {{.*}} @second(
// CHECK: call i32 @first.outlined(
// CHECK: call i32 @first.outlined(
int second(int x, int y) {
  REPEATED(x)
  while (y > 0) { REPEATED(y) }
  return x - y;
}
// HOT-NOT: outlined
