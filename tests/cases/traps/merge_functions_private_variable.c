// Two functions differ in which variable they store to, and one of them then reads that variable.
// FLAGS: -Oz
static int a, b;
volatile int sink;

#define BODY(target) sink = a; target = x; sink = 1; sink = 2; sink = x * 3; sink = x + 4; sink = 5; sink = 6; return a;
__attribute__((noinline)) int first(int x) { BODY(a) }
__attribute__((noinline)) int second(int x) { BODY(b) }

int main(void) {
  int (*volatile one)(int) = first, (*volatile other)(int) = second;
  return one == other || one(7) != 7 || other(8) != 7 || b != 8;
}
