// Allocators that promise more alignment than a slot would have.
#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <new>
struct alignas(64) Line { char bytes[64]; };
typedef char Wide __attribute__((vector_size(64)));
volatile int three = 3;
#define TRY(name, allocate, release) __attribute__((noinline)) int name(int k) { \
  auto *p = static_cast<Wide *>(allocate); p[0] = Wide{1, 2, 3, 4} + char(k); p[1] = p[0] + p[0]; \
  int r = reinterpret_cast<char *>(p)[k]; release; return r; }
TRY(a, std::aligned_alloc(64, 128), std::free(p))
TRY(b, memalign(64, 128), std::free(p))
TRY(c, pvalloc(128), std::free(p))
TRY(d, static_cast<void *>(new Line[2]), delete[] reinterpret_cast<Line *>(p))
int main() { return a(three) + b(three) + c(three) + d(three) == 28 ? 0 : 1; }
