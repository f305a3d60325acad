// Copies and stores that go or are joined.
// AT-MOST: in_loop 0 @llvm\.mem(cpy|move)
// AT-MOST: returned 0 @llvm\.mem(cpy|move)
// AT-MOST: passed 0 @llvm\.mem(cpy|move)
// AT-MOST: cleared 0 @llvm\.memset
// AT-MOST: halves 1 ^  store\s|@llvm\.memset
// AT-MOST: fields 1 ^  store\s|@llvm\.memset
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

struct block { long word[20]; };
struct header { unsigned short a, b; char c, d; short e; long f; void *g; int h, i; };
OPAQUE void produce(__attribute__((noescape)) struct block *b) { for (int i = 0; i < 20; i++) b->word[i] = next(); }
OPAQUE void consume(__attribute__((noescape)) struct block *b) { mix(b->word[19]++); }
OPAQUE void by_value(struct block b) { mix(b.word[3]); }

TESTED void in_loop(int n) { while (n--) { struct block a; produce(&a); struct block b = a; consume(&b); consume(&b); } }
TESTED struct block returned(int n) { struct block a, b; produce(&a); a.word[n] = 1; b = a; b.word[0] = 2; return b; }
TESTED void passed(const struct block *p) { struct block copy = *p; by_value(copy); }
TESTED int *cleared(size_t n) { int *p = malloc(n * sizeof *p); if (!p) abort(); return memset(p, 0, n * sizeof *p); }
TESTED void halves(unsigned short *out, unsigned long v) { out[1] = v >> 32; out[0] = v >> 16; }
TESTED void fields(struct header *h) { h->i = 0; h->a = 0; h->b = 0; h->g = 0; h->c = 0; h->d = 0; h->e = 0; h->f = 0; h->h = 0; }

int main(void) {
  for (int n = 1; n < 5; n++) {
    in_loop(n); struct block b = returned(n); passed(&b); mix(b.word[1] + b.word[0]);
    int *p = cleared(n); mix(p[n - 1]); free(p);
    unsigned short out[2]; halves(out, trace); mix(out[0] + 3 * out[1]);
    struct header h = {1, 2, 3, 4, 5, 6, &h, 7, 8}; fields(&h); mix(h.a + h.e + h.i + (h.g != 0));
  }
  return trace != 0xf18fe41fd7d70fc1ul;
}
