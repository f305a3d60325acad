// If all iterations share one slot for a heap object, its accesses are no longer parallel.
#include <stdlib.h>
int in[64], idx[64], out[64];
__attribute__((noinline)) void f(int n) {
#pragma clang loop vectorize(assume_safety) vectorize_width(4)
  for (int i = 0; i < n; i++) {
    int *t = malloc(8 * sizeof(int));
    t[idx[i] & 7] = in[i];
    t[(in[i] >> 8 & 3) + 4] = 0;
    out[i] = t[idx[i] & 3];
    free(t);
  }
}
volatile int n = 64;
int main(void) { for (int i = 0; i < 64; i++) in[i] = i; f(n); for (int i = 0; i < 64; i++) if (out[i] != i) return 1; return 0; }
