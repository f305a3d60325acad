// Each slot looks as if it might never escape or be indexed, and then is.
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

static int *kept;
OPAQUE void leak(int *p) { *p += 1; kept = p; }
OPAQUE void poke(void) { if (kept) *kept += 2; }
OPAQUE __attribute__((pure)) int peek(const int *p) { return *p; }
int interrupted;
OPAQUE void interrupt(void) { interrupted += 2; }

TESTED int late(int n) {
  int x = 1;
  kept = 0;
  for (int i = 0; i < n; i++) { if (x == 4) leak(&x); x++; poke(); }
  return x;
}
TESTED int reread(int n) {
  int x = 1, y = 5, *p = &x, same = 0;
  for (int i = 0; i < n; i++) {
    int before = *p;
    x += 1;
    same += before == *p;
    if (x == 3) p = &y;
    if (x == 6) same += peek(p);
  }
  return same;
}
TESTED int wandering(int n) {
  int a[8] = {1, 1, 1, 1, 1, 1, 1, 1}, k = 0;
  for (int i = 0; i < n; i++) { if (a[k] == 3) k = next() & 7; a[k]++; }
  return a[0] + 10 * a[3];
}
TESTED int instances(int n) {
  int first = 7, *last = &first, sum = 0;
  for (int i = 0; i < n; i++) {
    int *box = calloc(1, sizeof *box);
    *box += i;
    sum = sum * 3 + *last;
    if (last != &first) free(last);
    last = box;
  }
  if (last != &first) free(last);
  return sum;
}
TESTED int flag(int n) {
  interrupted = 0;
  for (int i = 0; i < n; i++) { if (interrupted == 2) continue; if (i == 3) interrupt(); if (interrupted) use(i); }
  return interrupted;
}

int main(void) {
  for (int n = 0; n < 12; n++) { mix(late(n)); mix(reread(n)); mix(wandering(n)); mix(instances(n)); mix(flag(n)); }
  return trace != 0xd1cf246dce21eeb8ul;
}
