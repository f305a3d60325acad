// A call's allocsize names parameters by position, so none may go.
// FLAGS: -flto -fuse-ld=lld
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define NOINLINE __attribute__((noinline))
#define CHECK(c) ((c) ? (void)0 : _Exit(__LINE__))

OPAQUE long hide(long x) { return x; }

static char arena[4096] __attribute__((aligned(256)));
static size_t top;
struct pool { size_t pad; };
#define TAKE(n, a) (top = (top + (a) - 1) / (a) * (a) + (n), arena + top - (n))
NOINLINE __attribute__((alloc_size(2))) static void *unused_first(struct pool *p, size_t n) { return TAKE(n, 8); }
NOINLINE __attribute__((alloc_size(2, 3))) static void *loaded_first(const struct pool *p, size_t n, size_t each) { top += p->pad; return TAKE(n * each, 8); }
NOINLINE __attribute__((alloc_align(3))) static void *aligned_last(int unused, size_t n, size_t align) { return TAKE(n, align); }
NOINLINE __attribute__((nonnull(2), returns_nonnull)) static char *second(char *unused, char *p) { *p = 1; return p; }

int main(void) {
  struct pool pool = {16};
  char *a = unused_first(&pool, hide(10)), *b = loaded_first(&pool, 3, hide(7)), *c = aligned_last(hide(3), hide(5), hide(64));
  memset(a, 1, 10); memset(b, 2, 21);
  CHECK(__builtin_dynamic_object_size(a, 0) >= 10 && __builtin_dynamic_object_size(b, 0) >= 21);
  CHECK((size_t)c % 64 == 0 && second(0, c) == c && a[9] == 1 && b[20] == 2);
  return 0;
}
