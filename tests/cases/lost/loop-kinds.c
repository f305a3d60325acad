// Loops that go, shrink or become calls.
// AT-MOST: rows 0 = phi\s.*%
// AT-MOST: records 0 = phi\s.*%
// AT-MOST: length 0 = phi\s.*%
// AT-MOST: wide_length 0 = phi\s.*%
// AT-MOST: checked 0 = phi\s.*%
// AT-MOST: dead 0 = phi\s.*%
// AT-MOST: first 0 = select\s
// AT-MOST: last 1 = select\s
// AT-MOST: nested 1 = load ptr
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

#include <wchar.h>
struct record { short key; char name[10]; };
struct node { struct node *link; };

TESTED void rows(int (*grid)[12], size_t n) { for (size_t i = 0; i < n; i++) for (int j = 0; j < 12; j++) grid[i][j] = -1; }
TESTED void records(struct record *restrict to, const struct record *from, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
TESTED int length(const char *text) { long n = 0; while (text[n]) n++; return n; }
TESTED const wchar_t *wide_length(const wchar_t *text) { while (*text++) {} return text; }
TESTED void checked(char *page, int n) { for (int i = 0; i < n;) { page[i] = 1; if (__builtin_sadd_overflow(i, 1, &i)) abort(); } }
TESTED int dead(const struct node *p, int n) { int k = n; while (p && n > 1) { p = p->link; n /= 2; } return k; }
TESTED void first(int *a, int n) { for (int i = 0; i < n; i++) a[i] += i == 0 ? 7 : i; }
TESTED void last(int *a, long n) { for (long i = 0; i < n; i++) a[i] += i + 1 == n ? 7 : (int)i; }
TESTED void nested(const struct node *list, long *out, int n) {
  for (int i = 0; i < n; i++) {
    long count = 0;
    for (const struct node *p = list; p; p = p->link) count++;
    out[i] = count * i;
  }
}

int main(void) {
  for (int n = 0; n < 6; n++) {
    int grid[6][12] = {0}, numbers[6] = {0}; long out[6] = {0}; char page[6] = {0};
    struct record from[6] = {{1, "one"}, {2, "two"}}, to[6] = {0}; struct node end = {0}, start = {&end};
    rows(grid, n); records(to, from, n); checked(page, n); first(numbers, n); last(numbers, n); nested(&start, out, n);
    for (int i = 0; i < 6; i++) mix(grid[i][i] + to[i].name[1] + page[i] + numbers[i] + out[i]);
    mix(length("seven" + n)); mix(wide_length(L"seven" + n)[-1]); mix(dead(&start, n));
  }
  return trace != 0x8e38df51b00f765dul;
}
