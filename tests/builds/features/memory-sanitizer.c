// RUN: weir-cc -O2 -g -fsanitize=memory %s -o %t
// RUN: %t && not %t unset 2>&1 | FileCheck %s
// CHECK: MemorySanitizer: use-of-uninitialized-value

#include <stdio.h>
#include <stdlib.h>

struct Optional { int is_set, value; };
struct Optional *volatile kept;

// The second test must stay behind the first, also outside the loop.
__attribute__((noinline)) void report(const struct Optional *optional, int count) {
  int is_set = optional->is_set, value = optional->value;
  for (int i = 0; i < count; i++) {
    puts("round");
    if (is_set && value == 3)
      puts("three");
  }
}

int main(int argc, char **argv) {
  kept = malloc(sizeof *kept);
  kept->is_set = argc > 1;
  report(kept, argc + 2);
}
