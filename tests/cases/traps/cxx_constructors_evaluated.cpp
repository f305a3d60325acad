// Constructors with calls, loops and temporaries become data.
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED extern "C" __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

struct Squares {
  int of[200];
  Squares() { for (int i = 0; i < 200; i++) of[i] = i % 3 ? i * i : -i; }
};
struct Point { double x, y; const char *name; };
static Point scaled(Point p, int by) { Point q = p; while (by--) q.x *= 2, q.y += 1; return q; }
struct Counted {
  int serial;
  Counted(int *counter) : serial(++*counter) {}
  ~Counted() { if (serial > 3) abort(); }
};

static int counter = 1;
Squares squares;
Point points[] = {scaled({1, 2, "a"}, 3), scaled({3, 4, "b"}, 0)};
static Counted early(&counter);
int fetched = next();
static Counted late(&counter);

int main(void) {
  mix(squares.of[100] + squares.of[99]); mix(points[0].x + points[1].y + *points[1].name); mix(early.serial * 10 + late.serial);
  mix(fetched);
  return trace != 0xb034c6de91450491ul;
}
