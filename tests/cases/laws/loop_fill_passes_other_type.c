// Clearing heap bytes cannot move before the loop that still reads them as doubles.
#include <stdlib.h>
__attribute__((noinline)) double drain(double *in, long *out, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) { sum += in[i]; out[i] = 0; }
  return sum;
}
volatile int n = 100;
int main(void) {
  void *volatile p = malloc(800);
  for (int i = 0; i < 100; i++) ((double *)p)[i] = 1;
  return drain(p, p, n) == 100 ? 0 : 1;
}
