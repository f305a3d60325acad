// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -Oz %t.ll | FileCheck %s

extern "C" {
void act(int);
#define BODY(n) act(x); act(x * 3); act(n); act(x + n); act(x ^ 9); act(5);

// Each keeps its own address.
// CHECK-LABEL: define {{.*}} @one(
// CHECK-NEXT: call void @[[BODY:.*merged]](i32 noundef %0, i32 1)
// CHECK-LABEL: define {{.*}} @two(
// CHECK-NEXT: call void @[[BODY]](i32 noundef %0, i32 2)
void one(int x) { BODY(1) }
void two(int x) { BODY(2) }

// CHECK-LABEL: define weak {{.*}} @replaceable(
// CHECK-NEXT: call void @act(
__attribute__((weak)) void replaceable(int x) { BODY(1) }
}

template <typename T> void generic(T *, int x) { BODY(7) act(8); }

// CHECK-LABEL: define {{.*}} @user(
// CHECK-NEXT: call void @[[SHARED:.*merged\.[0-9a-f]+]](
// CHECK-NEXT: call void @[[SHARED]](
// CHECK: define linkonce_odr hidden void @[[SHARED]]({{.*}} comdat
extern "C" void user(long *p, double *q, int x) {
  generic(p, x);
  generic(q, x);
  generic(p, x + 1);
  generic(q, x + 1);
}
