// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir --passes=promote,simplify,contify %t.ll | FileCheck %s

int look(int *);

// CHECK-LABEL: define {{.*}} @slot_has_ended(
// CHECK-NOT: call i32 @slot_has_ended
// CHECK: {{^}}}
int slot_has_ended(int n) {
  {
    int local = n;
    if (look(&local)) return 1;
  }
  return slot_has_ended(n - 1);
}

// CHECK-LABEL: define {{.*}} @slot_is_alive(
// CHECK: call i32 @slot_is_alive
int slot_is_alive(int n) {
  int local = n;
  if (look(&local)) return 1;
  return slot_is_alive(n - 1);
}
