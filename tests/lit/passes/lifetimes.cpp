// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir --passes=simplify,lifetimes %t.ll | FileCheck %s

int keep(const int &);
void use(...);
#define EIGHT(n) keep(n), keep(n + 1), keep(n + 2), keep(n + 3), keep(n + 4), keep(n + 5), keep(n + 6), keep(n + 7)
struct Guard {
  ~Guard();
};

// Forty temporaries are alive together. Their ends stay on the normal path, and go from the chain of clean-ups.
// CHECK-LABEL: define {{.*}}@_Z4manyv(
// CHECK-COUNT-44: call void @llvm.lifetime.end
// CHECK-NOT: call void @llvm.lifetime.end
void many() {
  Guard guard;
  use(EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32));
}
