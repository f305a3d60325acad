// Recursion through a pointer or another file gets no buffer from a callee or from the heap.
// ALSO-WITH: OTHER
#include <stdlib.h>
unsigned there(int n), back(int n);
void fill(char *p);
#ifdef OTHER
unsigned there(int n) { return back(n) + 1; }
void fill(char *p) { p[0] = 1; }
#else
volatile int depth = 50000;
unsigned (*volatile next)(int);
unsigned back(int n) {
  if (!n) return 0;
  unsigned char *t = malloc(200);
  for (int i = 0; i < 200; i++) t[i] = i + n;
  unsigned r = there(n - 1);
  r += t[r % 200] & 1;
  free(t);
  return r;
}
static unsigned by_pointer(int n) {
  if (!n) return 0;
  unsigned char *t = calloc(64, 4);
  t[n & 255] = 1;
  unsigned r = next(n - 1);
  r += t[r & 255];
  free(t);
  return r;
}
int main(void) { next = by_pointer; return back(depth) >= depth && by_pointer(depth) <= depth ? 0 : 1; }
#endif
