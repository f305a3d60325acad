// Terms in another order, and tests and bit-fields one by one.
// AT-MOST: common 3 = add\s
// AT-MOST: factored 1 = mul\s
// AT-MOST: cancelled 0 = xor\s
// AT-MOST: same_fields 1 = icmp\s
// AT-MOST: member 0 = icmp eq
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

struct flags { unsigned a : 3, b : 1, c : 7, d : 2, e : 9; };

TESTED void common(unsigned *out, unsigned x, unsigned y, unsigned z, unsigned w) { out[0] = x + z + y; out[9] = y + w + x; }
TESTED unsigned factored(unsigned a, unsigned b, unsigned c, unsigned k) { return a * k + c - k * b; }
TESTED unsigned cancelled(unsigned a, unsigned b, unsigned c) { return (a ^ b) ^ (c ^ a) ^ c; }
TESTED int same_fields(const struct flags *p, const struct flags *q) {
  if (p->a != q->a) return 0;
  if (p->c != q->c) return 0;
  if (p->d != q->d) return 0;
  use(1);
  return 1;
}
TESTED void member(int c) {
  if (c == 3) use(1); else if (c == 900) use(next()); else if (c == 5 || c == 77) mix(2); else if (c == 0) mix(next());
}

int main(void) {
  for (unsigned n = 0; n < 9; n++) {
    unsigned out[10]; common(out, n, 2, trace, 5); mix(out[0] + out[9]);
    struct flags p = {1, 0, 2, 3, 4}, q = {1, n, 2, n, n};
    mix(factored(n, 3, 4, trace)); mix(cancelled(n, trace, 7)); mix(same_fields(&p, &q)); member(n);
  }
  return trace != 0x685611e122f2e1e9ul;
}
