// Copies whose two ends must stay apart, and stores that must not be joined.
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
OPAQUE void produce(__attribute__((noescape)) struct block *b) { for (int i = 0; i < 20; i++) b->word[i] = next(); }
OPAQUE void consume(__attribute__((noescape)) struct block *b) { mix(b->word[19]++); }
OPAQUE void by_value(struct block b) { mix(b.word[19]); }
struct block shared;
OPAQUE void change(void) { shared.word[19] += 5; }

TESTED void source_outlives(int n) { struct block a; produce(&a); while (n--) { struct block b = a; consume(&b); } }
TESTED void source_read_again(void) { struct block a; produce(&a); struct block b = a; consume(&b); consume(&a); }
TESTED void target_kept(int n) {
  struct block b;
  for (int i = 0; i < n; i++) { struct block a; produce(&a); if (i % 3 == 0) b = a; consume(&b); }
}
TESTED void target_read_after(int n) {
  struct block b;
  for (int i = 0;; i++) { struct block a; produce(&a); if (i > n) break; b = a; }
  consume(&b);
}
TESTED void original_changes(void) { struct block copy = shared; change(); by_value(copy); }
TESTED void interleaved(int *a, int *b) { a[0] = 0; a[1] = 0; mix(*b); a[2] = 0; *b = 7; a[3] = 0; a[4] = 0; }
TESTED void reversed(unsigned char *out, unsigned v) { out[0] = v >> 8; out[1] = v; out[2] = v >> 24; out[3] = v >> 16; }
TESTED char *written_first(size_t n) { char *p = malloc(n); p[0] = 1; use((long)p & 0); memset(p, 0, n); return p; }
TESTED void overlapping_rows(char *p, int n) { for (int i = 0; i < n; i++) memcpy(p + 24 * (i + 1), p + 24 * i, 24); }

int main(void) {
  for (int n = 0; n < 6; n++) {
    source_outlives(n); source_read_again(); target_kept(n); target_read_after(n); original_changes();
    int a[6] = {1, 2, 3, 4, 5, 6}; interleaved(a, a + n); for (int i = 0; i < 6; i++) mix(a[i]);
    unsigned char out[4]; reversed(out, trace); mix(out[0] + 2 * out[1] + 3 * out[2]);
    char *p = written_first(40); mix(p[0]); free(p);
    char rows[24 * 7] = {9}; overlapping_rows(rows, n); mix(rows[24 * n]);
  }
  return trace != 0x4d86668d6b989447ul;
}
