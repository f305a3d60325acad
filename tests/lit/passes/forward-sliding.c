// Of a window that slides over an array, one element is kept from the last iteration. More would only be moved around.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

// CHECK-LABEL: @filter(
// CHECK: phi i32
// CHECK-COUNT-3: load i32
// CHECK-NOT: load
void filter(int *restrict out, const int *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 3 + in[i + 1] * 5 + in[i + 2] * 7 + in[i + 3] * 11;
}
