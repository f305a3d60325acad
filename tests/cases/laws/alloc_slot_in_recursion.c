// A heap object in each frame of a recursive function would overflow an 8 MB stack.
#include <stdlib.h>
volatile int depth = 100000;
__attribute__((noinline)) unsigned f(int n) {
  if (!n) return 0;
  unsigned char *t = malloc(256);
  for (int i = 0; i < 256; i++) t[i] = i * n;
  unsigned r = f(n - 1);
  r = r * 3 + t[r & 255];
  free(t);
  return r;
}
volatile unsigned out;
int main(void) { out = f(depth); return 0; }
