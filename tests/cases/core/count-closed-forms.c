// Loops that only count have no loop left: with two exits, a sum of a counter, and a value one iteration behind.
// AT-MOST: closed_sums 0 !llvm.loop
// AT-MOST: closed_exits 0 !llvm.loop
// AT-MOST: closed_behind 0 !llvm.loop
#include <stdint.h>
#define TESTED __attribute__((noinline))

#define LOOPS(name, QUALIFIER)                                                                                         \
  TESTED uint64_t name##sums(int first, int n, unsigned scale) {                                                       \
    QUALIFIER unsigned sum = 7;                                                                                        \
    for (int i = first; i < n; i++) sum += (unsigned)i * 3 + scale;                                                    \
    return sum;                                                                                                        \
  }                                                                                                                    \
  TESTED uint64_t name##exits(int first, int n, unsigned m) {                                                          \
    QUALIFIER uint64_t total = 0;                                                                                      \
    int i = first;                                                                                                     \
    for (; i < n; i++) {                                                                                               \
      if (i >= (int)m) break;                                                                                          \
      total += m;                                                                                                      \
    }                                                                                                                  \
    return total * 31 + i;                                                                                             \
  }                                                                                                                    \
  TESTED uint64_t name##behind(int first, int n, unsigned m) {                                                         \
    QUALIFIER unsigned previous = m;                                                                                   \
    for (int i = first; i < n; i += 2) previous = i;                                                                   \
    return previous;                                                                                                   \
  }                                                                                                                    \
  TESTED uint64_t name##narrow(int first, int n, unsigned m) {                                                         \
    QUALIFIER uint8_t sum = 0;                                                                                         \
    for (uint8_t i = first; i != (uint8_t)n; i++) sum += i + m;                                                        \
    return sum;                                                                                                        \
  }
LOOPS(closed_, )
LOOPS(run_, volatile)

int main(void) {
  static const int numbers[] = {-70000, -300, -2, -1, 0, 1, 2, 3, 4, 127, 128, 255, 256, 70001};
  for (int a = 0; a < 14; a++)
    for (int b = 0; b < 14; b++)
      for (int c = 0; c < 14; c += 2) {
        int x = numbers[a], y = numbers[b], z = numbers[c];
        if (closed_sums(x, y, z) != run_sums(x, y, z) || closed_exits(x, y, z) != run_exits(x, y, z) ||
            closed_behind(x, y, z) != run_behind(x, y, z) || closed_narrow(x, y, z) != run_narrow(x, y, z))
          return 1;
      }
  return 0;
}
