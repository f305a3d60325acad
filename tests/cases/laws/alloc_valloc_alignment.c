// Memory from valloc is aligned to a page, and vmovaps faults on a slot that is not.
// FLAGS: -mavx
#include <stdlib.h>
typedef float v8 __attribute__((vector_size(32)));
volatile int two = 2; volatile float one = 1;
__attribute__((noinline)) float f(int k, float x) {
  v8 *p = valloc(256);
  for (int i = 0; i < 8; i++) p[i] = (v8){1, 2, 3, 4, 5, 6, 7, 8} * (x + i);
  float r = ((float *)p)[k];
  free(p);
  return r;
}
__attribute__((noinline)) float g(int n) { volatile char *pad = __builtin_alloca(n); pad[0] = 0; return f(two, one) + pad[0]; }
int main(void) { return g(16) == 3 && g(32) == 3 ? 0 : 1; }
