// RUN: weir-cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: weir-cc -O2 -fno-strict-aliasing %s -o %t && %t
// RUN: weir-cc -O3 -fno-strict-aliasing %s -o %t && %t

// CHECK-LABEL: @pun(
// CHECK-NOT: load
// CHECK: ret i32 1
__attribute__((weak)) int pun(int *whole, float *real) {
  *whole = 1;
  *real = 0;
  return *whole;
}

int main(void) {
  int word;
  return pun(&word, (float *)&word);
}
