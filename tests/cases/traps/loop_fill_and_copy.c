// Loops that look like a fill or a copy, at every small length, against the same loops on volatile memory.
#include <string.h>

#define LOOPS(X)                                                                                                       \
  X(up, for (int i = 0; i < n; i++) p[i] = 0)                                                                          \
  X(inclusive, for (int i = 2; i <= n; i++) p[i] = -1)                                                                 \
  X(down, for (int i = n; i > 1; i--) p[i] = 0x0101)                                                                   \
  X(pairs, for (int i = 0; i < n; i += 2) p[i] = p[i + 1] = 0)                                                         \
  X(pointer, for (__typeof__(p) end = p + n; p != end; p++) *p = 0)                                                    \
  X(pointer_pairs, for (__typeof__(p) end = p + n; p < end; p += 2) p[0] = p[1] = 0)                                   \
  X(narrow, for (unsigned char i = 250; i != (unsigned char)(250 + n); i++) *p++ = 0)                                  \
  X(left, for (int i = 0; i < n; i++) p[i] = p[i + 1])                                                                 \
  X(right, for (int i = n; i > 0; i--) p[i] = p[i - 1])                                                                \
  X(smear_up, for (int i = 0; i < n; i++) p[i + 1] = p[i])                                                             \
  X(smear_down, for (int i = n; i > 0; i--) p[i - 1] = p[i])                                                           \
  X(left_pairs, for (int i = 0; i < n; i += 2) (p[i + 1] = p[i + 2], p[i] = p[i + 1]))                                 \
  X(left_and_sum, for (int i = 0; i < n; i++) sum += p[i] = p[i + 1])                                                  \
  X(fill_and_sum, for (int i = 0; i < n; i++) (p[i] = 0, sum += p[i + 1]))                                             \
  X(reversed, for (int i = 0; i < n; i++) p[i] = p[31 - i])

#define DEFINE(name, loop)                                                                                             \
  __attribute__((noinline)) int name(short *p, int n) { int sum = 0; loop; return sum; }                               \
  __attribute__((noinline)) int name##_slowly(volatile short *p, int n) { int sum = 0; loop; return sum; }
LOOPS(DEFINE)

static int agree(int (*fast)(short *, int), int (*slow)(volatile short *, int)) {
  for (int n = 0; n < 12; n++) {
    short a[32], b[32];
    for (int i = 0; i < 32; i++) a[i] = b[i] = 3 * i + 1;
    if (fast(a, n) != slow(b, n) || memcmp(a, b, sizeof a)) return 0;
  }
  return 1;
}

int main(void) {
#define CHECK(name, loop) if (!agree(name, name##_slowly)) return 1;
  LOOPS(CHECK)
  return 0;
}
