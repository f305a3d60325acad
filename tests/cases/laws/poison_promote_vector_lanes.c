// A vector with poison lanes is all poison as one integer, and so would be the bytes written later.
#include <string.h>
typedef int v4 __attribute__((vector_size(16)));
__attribute__((noinline)) long f(v4 a, long x) { v4 v = __builtin_shufflevector(a, a, -1, -1, -1, -1); memcpy(&v, &x, 8); return v[1]; }
__attribute__((noinline)) long g(v4 a) { v4 v = __builtin_shufflevector(a, a, 1, 0, -1, -1); long r; memcpy(&r, &v, 8); return r; }
int main(void) { v4 a = {1,2,3,4}; return f(a, 5L << 32) == 5 ? g(a) == (1L << 32 | 2) ? 0 : 2 : 1; }
