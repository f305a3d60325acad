// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | %weir -O2 | FileCheck %s

struct Powers {
  __attribute__((noinline)) explicit Powers(int base) {
    int each[4] = {1};
    for (int i = 1; i < 4; i++)
      each[i] = each[i - 1] * base;
    __builtin_memcpy(of, each, sizeof of);
  }
  ~Powers();
  int of[4];
};

// Calls, loops and slots are run. Only the destructor is left to register.
// CHECK: @threes = {{.*}} [i32 1, i32 3, i32 9, i32 27]
// CHECK: define internal void @_GLOBAL__sub_I
// CHECK-NEXT: call i32 @__cxa_atexit
// CHECK-NEXT: ret void
Powers threes(3);
