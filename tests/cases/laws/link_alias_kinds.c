// Static variables and functions that another file reaches by an alias.
// ALSO-WITH: OTHER
extern int first, table_alias[4], weak_one;
int add_alias(int, int), poke(void);
#ifdef OTHER
int poke(void) { first = 7; table_alias[2] = 8; weak_one = 9; return add_alias(1, 2); }
#else
static int one = 1, table[4] = {1, 2, 3, 4}, other = 3;
__attribute__((noinline)) static int add(int a, int b) { return a + b; }
extern int first __attribute__((alias("one"))), table_alias[4] __attribute__((alias("table")));
extern int weak_one __attribute__((weak, alias("other")));
int add_alias(int, int) __attribute__((alias("add")));
int main(void) {
  int before = first + table_alias[2] + other + add(5, 5), sum = poke();
  return before == 17 && sum == 3 && one + table[2] + other == 24 ? 0 : 1;
}
#endif
