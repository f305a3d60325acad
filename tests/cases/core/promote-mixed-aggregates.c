// Aggregates that are copied whole in a loop live in values, whatever their fields.
// AT-MOST: padded 0 = alloca\s
// AT-MOST: nested 0 = alloca\s
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

struct padded { char tag; double weight; short kind; void *owner; int count; char name[6]; long serial; };
struct nested { struct { float x, y, z; } at; unsigned char flags; struct padded inner; };

static struct padded bump(struct padded s, int k) { s.tag += k; s.count += k; return s; }
TESTED void padded(struct padded *p, int n) {
  struct padded s = *p;
  for (int i = 0; i < n; i++) { struct padded t = bump(s, i); if (t.count & 1) s = t; else s = bump(t, 2); }
  *p = s;
}
TESTED void nested(struct nested *p, int n) {
  struct nested best = p[0];
  for (int i = 1; i < n; i++) { struct nested each = p[i]; each.flags |= 1; if (each.inner.count > best.inner.count) best = each; }
  p[0] = best;
}

int main(void) {
  struct nested rows[5] = {{{1}}, {{2}, 2, {1, 2, 3, 0, 4, "five", 6}}, {{3}, 4, {.count = 9, .name = "nine"}}};
  for (int n = 0; n < 5; n++) { padded(&rows[1].inner, n); nested(rows, n); mix(rows[0].inner.count + rows[0].inner.name[1] + rows[0].flags); }
  return trace != 0xdd724b6b7aea95fbul;
}
