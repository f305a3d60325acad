// A function that calls itself through a table is neither norecurse nor willreturn.
// FLAGS: -flto -fuse-ld=lld
static int last;
__attribute__((noinline)) int walk(int);
static int (*const table[])(int) = {walk};
__attribute__((noinline)) int walk(int n) { last = n; if (n > 0) table[0](n - 1); return last; }
volatile int three = 3;
int main(void) { return walk(three); }
