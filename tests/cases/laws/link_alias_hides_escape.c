// A static variable that has an alias and whose address is stored is not constant.
static int level = 1;
extern int exported_level __attribute__((alias("level")));
int *volatile where = &level;
__attribute__((noinline)) int get(void) { return exported_level; }
__attribute__((noinline)) int twice(void) { return 2 * exported_level; }
int main(void) { *where = 5; return get() == 5 && twice() == 10 ? 0 : 1; }
