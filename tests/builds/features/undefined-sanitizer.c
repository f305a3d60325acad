// RUN: weir-cc -O2 -fsanitize=undefined %s -o %t && %t 2>&1 | FileCheck %s --implicit-check-not='runtime error'

// LLVM adds these checks in the midst of the passes that Weir replaces.
// RUN: weir-cc -O2 -fsanitize=local-bounds -fno-sanitize-trap=local-bounds %s -o %t
// RUN: %t && not %t beyond 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: runtime error: access out of bounds

#include <limits.h>

static volatile int sink, one = 1;

static int add(int a, int b) { return a + b; }
static int at(const int *array, int index) { return array[index]; }

int main(int argc, char **argv) {
  int array[2] = {argc, one};
  if (argc > 1)
    return at(array, 2 * one);
  // CHECK: undefined-sanitizer.c:[[@LINE-7]]:{{.*}} runtime error: signed integer overflow: 2147483647 + 1
  sink = add(INT_MAX, 1);
  // CHECK: undefined-sanitizer.c:[[@LINE+1]]:{{.*}} runtime error: shift exponent 40
  sink = 1 << 40 * one;
  // CHECK: undefined-sanitizer.c:[[@LINE-10]]:{{.*}} runtime error: load of misaligned address
  sink = at((int *)((char *)array + one), 0);
}
