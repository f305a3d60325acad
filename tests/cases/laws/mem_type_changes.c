// One piece of heap memory holds one type after another. Tags may not reorder or drop the stores.
#include <stdlib.h>
#include <string.h>
#define NOINLINE __attribute__((noinline))
#define CHECK(c) ((c) ? (void)0 : _Exit(__LINE__))
void *volatile memory;
volatile int count = 64;
static int int_at(void *p) { int v; memcpy(&v, p, sizeof v); return v; }

NOINLINE void repeats(int *i, float *f) { *i = 1; *f = 2; *i = 1; }
NOINLINE void writes_back(int *i, float *f) { int old = *i; *f = 2; *i = old; }
NOINLINE void clears_again(long *l, double *d) { memset(l, 0, 16); *d = 2; *l = 0; }
NOINLINE void fill_after_store(float *f, int *i, int n) { for (int k = 0; k < n; k++) { f[k] = k + 1; i[k] = 0; } }
struct A { int v; };
struct B { int v; };
NOINLINE void retypes_in_place(struct B *to, struct A *from, int n) { for (int k = 0; k < n; k++) to[k].v = from[k].v; }

int main(void) {
  void *p = memory = calloc(128, 8), *q = memory;
  repeats(p, q);
  CHECK(int_at(memory) == 1);
  writes_back(p, q);
  CHECK(int_at(memory) == 1);
  clears_again(p, q);
  CHECK(int_at((int *)memory + 1) == 0);
  fill_after_store(p, q, count);
  CHECK(int_at((int *)memory + 5) == 0);
  for (int k = 0; k < 65; k++) ((struct A *)p)[k].v = k;
  retypes_in_place(p, (struct A *)q + 1, count);
  CHECK(int_at((int *)memory + 40) == 41);
  return 0;
}
