// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir --passes=promote,simplify,unroll,promote,simplify %t.ll | FileCheck %s

void act(int);

// CHECK-LABEL: define {{.*}} @known(
// CHECK-NEXT: @act(i32 noundef 1)
// CHECK-NEXT: @act(i32 noundef 2)
// CHECK-NEXT: @act(i32 noundef 4)
// CHECK-NEXT: ret
void known(void) {
  for (int i = 1; i < 8; i *= 2) act(i);
}

// CHECK-LABEL: define {{.*}} @over_slot(
// CHECK-NOT: {{alloca|phi}}
// CHECK: ret
int over_slot(int a, int b, int c) {
  int all[] = {a, b, c}, product = 1;
  for (int *p = all; p < all + 3; p++) product *= *p;
  return product;
}

// CHECK-LABEL: define {{.*}} @unknown(
// CHECK: phi
void unknown(int n) {
  for (int i = 0; i < n; i++) act(i);
}

// CHECK-LABEL: define {{.*}} @too_long(
// CHECK: phi
void too_long(void) {
  for (int i = 0; i < 1000; i++) act(i);
}

// CHECK-LABEL: define {{.*}} @forbidden(
// CHECK: phi
void forbidden(void) {
#pragma nounroll
  for (int i = 0; i < 2; i++) act(i);
}

// CHECK-LABEL: define {{.*}} @small(
// CHECK: phi
__attribute__((minsize)) void small(void) {
  for (int i = 0; i < 8; i++) act(i);
}
