// Only the declaration that the caller sees has alloc_size, and the definition leaves a parameter unused.
// FLAGS: -flto -fuse-ld=lld
// ALSO-WITH: POOL
#include <stddef.h>
#ifdef POOL
static char arena[256];
static size_t top;
__attribute__((noinline)) void *take(int unused, size_t n) { return arena + (top += n) - n; }
#else
__attribute__((alloc_size(2))) void *take(int unused, size_t n);
volatile int ten = 10;
int main(void) { char *a = take(1, ten), *b = take(2, ten + 1); return b - a == 10 ? 0 : 1; }
#endif
