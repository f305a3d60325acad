// Once a noescape callee is inlined, the slot that it got through a select does escape.
int *cur;
volatile int yes = 1;
__attribute__((noinline)) void bump(void) { ++*cur; }
static void with(__attribute__((noescape)) int *p) { cur = p; bump(); cur = 0; }
int main(void) { int a[2]; int c = yes; a[0] = a[1] = 0; with(c ? &a[0] : &a[1]); return a[0] == 1 ? 0 : 1; }
