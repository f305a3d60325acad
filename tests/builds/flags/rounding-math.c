// RUN: weir-cc -O2 -frounding-math -ftrapping-math %s -lm -o %t && %t
// RUN: weir-cc -O3 -frounding-math %s -lm -o %t && %t

#include <assert.h>
#include <fenv.h>

static double divide(double a, double b) { return a / b; }

int main(int argc, char **argv) {
  fesetround(FE_DOWNWARD);
  volatile double low = divide(1, 3), low_unknown = divide(argc, 3);
  fesetround(FE_UPWARD);
  volatile double high = divide(1, 3), high_unknown = divide(argc, 3);
  assert(low < high && low_unknown < high_unknown);

  volatile double each[2];
  for (volatile int i = 0; i < 2; i++) {
    fesetround(i ? FE_UPWARD : FE_DOWNWARD);
    each[i] = divide(argc, 7);
  }
  assert(each[0] < each[1]);
}
