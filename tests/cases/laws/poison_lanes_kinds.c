// Lanes that were never set must not spoil their neighbours, whatever types the memory is accessed by.
#include <string.h>
#define NOINLINE __attribute__((noinline))
#define CHECK(c) if (!(c)) return __LINE__
typedef int v4 __attribute__((vector_size(16)));
typedef long long v2 __attribute__((vector_size(16)));
typedef short v8 __attribute__((vector_size(16)));
typedef int pair __attribute__((vector_size(8)));
typedef float float3 __attribute__((ext_vector_type(3)));
NOINLINE int as_wider_lanes(v4 a, v2 b, int pick) {
  union { v4 narrow; v2 wide; } u;
  if (pick) u.wide = b; else u.narrow = __builtin_shufflevector(a, a, 2, -1, -1, -1);
  return u.narrow[0];
}
NOINLINE short part_of_lane(v4 a) { v4 v = __builtin_shufflevector(a, a, -1, 1, -1, -1); short s; memcpy(&s, (char *)&v + 4, 2); return s; }
NOINLINE int into_lane(v8 a, int x) { v8 v = __builtin_shufflevector(a, a, -1, -1, -1, -1, 4, -1, -1, -1); memcpy(&v, &x, 4); int y; memcpy(&y, &v, 4); return y + v[4]; }
NOINLINE int in_double(pair a, double d, int pick) {
  union { pair p; double d; int first; } u;
  if (pick) u.d = d; else u.p = __builtin_shufflevector(a, a, 1, -1);
  return u.first;
}
NOINLINE void through_memory(v4 *p, v4 a, long *out) { *p = __builtin_shufflevector(a, a, 3, 3, -1, -1); memcpy(out, p, 8); }
NOINLINE long padded(float x) { float3 v = {x, x, x}; long r; memcpy(&r, &v, 8); return r; }
volatile int no = 0;
int main(void) {
  v4 a = {0x10001, 0x20002, 3, 4}, scratch;
  long out;
  CHECK(as_wider_lanes(a, (v2){1, 2}, no) == 3 && part_of_lane(a) == 2);
  CHECK(into_lane((v8){0, 0, 0, 0, 5}, 6) == 11 && in_double((pair){1, 2}, 1, no) == 2);
  through_memory(&scratch, a, &out);
  CHECK(out == (4L << 32 | 4) && padded(0) == 0);
  return 0;
}
