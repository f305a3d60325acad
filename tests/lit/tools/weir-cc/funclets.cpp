// Weir skips a function with funclet exceptions, so LLVM's passes optimize it.
// RUN: weir-c++ --target=x86_64-pc-windows-msvc -O2 -S -emit-llvm %s -o - | FileCheck %s

void may_throw(int);

static int twice(int x) { return 2 * x; }

// CHECK-LABEL: define {{.*}} @f(
// CHECK-NOT: alloca
// CHECK: invoke void @{{.*}}may_throw{{.*}}(i32 noundef 42)
// CHECK: catchpad
extern "C" int f() {
  int x = 21;
  try {
    may_throw(twice(x));
  } catch (...) {
    return 1;
  }
  return 0;
}
