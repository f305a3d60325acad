// RUN: weir-cc -O2 %s -o %t && %t | FileCheck %s
// RUN: weir-cc -Os %s -o %t && %t | FileCheck %s
// CHECK: 1 0 1 1 5 4

#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))

INLINE int is_known(int x) { return __builtin_constant_p(x); }
static inline int is_sum_known(int x) { return __builtin_constant_p(x + 1); }

// Neither of these compiles unless the wrong arm goes away.
__attribute__((error("not a constant"))) void not_constant(void);
INLINE int checked(int x) {
  if (!__builtin_constant_p(x))
    not_constant();
  return x;
}
INLINE int immediate(int x) {
  if (__builtin_constant_p(x))
    __asm__("" : : "i"(x));
  return x;
}

int main(int argc, char **argv) {
  struct { int a, b; } pair = {2, argc};
  printf("%d %d %d %d %d %d\n", is_known(3), is_known(argc), is_known(pair.a), is_sum_known(4), checked(pair.a + 3),
         immediate(3) + immediate(argc));
}
