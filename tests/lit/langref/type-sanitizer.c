// RUN: clang -O2 -fsanitize=type -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s
// The sanitizer can only report the load if it stays.

// CHECK: load i32
int puns(int *number, float *real) {
  *number = 1;
  *real = 2;
  return *number;
}
