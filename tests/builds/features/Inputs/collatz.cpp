#include <cstdio>
#include <cstdlib>

struct Step {
  virtual long apply(long n) const = 0;
};
struct Halve : Step {
  long apply(long n) const override { return n / 2; }
};
struct Triple : Step {
  long apply(long n) const override { return 3 * n + 1; }
};

static int length(long n) {
  static const Halve halve;
  static const Triple triple;
  if (n <= 0)
    throw n;
  int steps = 0;
  for (; n != 1; steps++)
    n = (n % 2 == 0 ? static_cast<const Step &>(halve) : triple).apply(n);
  return steps;
}

void neverCalled() { std::puts("never"); }

int main(int argc, char **argv) {
  int longest = 0;
  for (long n = -2; n < std::atol(argv[1]); n++)
    try {
      if (int steps = length(n); steps > longest && n % 5 != 0)
        longest = steps;
    } catch (long) {
      std::puts("skipped");
    }
  std::printf("longest %d\n", longest);
}
