// A replaced operator delete may write globals.
// ALSO-WITH: OPERATORS
#include <cstdlib>
#include <new>
#ifdef OPERATORS
int live;
void *operator new(std::size_t n) { ++live; return std::malloc(n); }
void operator delete(void *p) noexcept { --live; std::free(p); }
void operator delete(void *p, std::size_t) noexcept { --live; std::free(p); }
#else
extern int live;
int *volatile keep;
int main() {
  keep = new int(1);
  int *p = keep;
  if (!p) return 2;
  int before = live;
  delete p;
  return before - live == 1 ? 0 : 1;
}
#endif
