// RUN: weir-cc -O2 -g -fsanitize=address %s -o %t
// RUN: %t none
// RUN: not %t heap 2>&1 | FileCheck %s -DKIND=heap-buffer-overflow
// RUN: not %t stack 2>&1 | FileCheck %s -DKIND=stack-buffer-overflow
// RUN: not %t global 2>&1 | FileCheck %s -DKIND=global-buffer-overflow
// RUN: not %t freed 2>&1 | FileCheck %s -DKIND=heap-use-after-free
// RUN: not %t pair 2>&1 | FileCheck %s -DKIND=stack-buffer-overflow
// RUN: not %t own 2>&1 | FileCheck %s -DKIND=heap-use-after-free
// RUN: not %t block 2>&1 | FileCheck %s -DKIND=stack-use-after-scope

#include <stdlib.h>

static volatile int four = 4;
int global[4];
int *volatile kept;

// CHECK: ERROR: AddressSanitizer: [[KIND]]
// CHECK: #0 {{.*}} in element {{.*}}address-sanitizer.c:[[@LINE+2]]
// CHECK-NEXT: #1 {{.*}} in main
static int element(const int *array, int index) { return array[index]; }

// Neither load may happen before its test.
__attribute__((noinline)) int guarded(const int *array, int count) {
  int total = 0;
  for (int i = 0; i < four; i++)
    total += count > 4 ? array[4] : count > i ? array[i] : 0;
  return total;
}

int main(int argc, char **argv) {
  int local[4] = {argc}, *heap = kept = calloc(4, sizeof(int));
  switch (argv[1][0]) {
  case 'h': return element(heap, four);
  case 's': return element(local, four);
  case 'g': return element(global, four);
  case 'f': free(heap); return element(heap, four - 4);
  case 'p': return element((int[]){argc, four}, four - 2);
  case 'o': {
    int *own = malloc(sizeof(int));
    *own = argc;
    free(own);
    return element(own, 0);
  }
  case 'b': {
    int inner[4] = {argc};
    kept = inner;
  }
    return element(kept, 0);
  }
  return guarded(heap, four);
}
