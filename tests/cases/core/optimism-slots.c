// Each slot stays in memory only on a path that its own contents rule out.
// AT-MOST: scalar 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: field 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: nested 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: boxed 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: held 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: element 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: table 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: pointer 0 call .*@(never|leak|malloc)|= alloca\s
// AT-MOST: either 0 call .*@(never|leak|malloc)|= alloca\s
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

OPAQUE void leak(void *p) { *(char *)p += 1; }
int elsewhere; long far[2];

TESTED int scalar(int n) {
  short x = 3;
  for (int i = 0; i < n; i++) { use(i); if (x != 3) leak(&x); }
  if (x != 3) never();
  return x;
}
TESTED long field(int n) {
  struct { long sum; char mode; double scale; } s = {0, 'a', 2};
  for (int i = 0; i < n; i++) { s.sum += next(); if (s.mode != 'a') leak(&s); }
  if (s.scale != 2) never();
  return s.sum;
}
TESTED int nested(int n) {
  int x = 1, flag = 0;
  for (int i = 0; i < n; i++)
    for (int j = next() & 3; j > 0; j--) { if (flag) leak(&x); if (x != 1) flag = next(); use(j); }
  if (x != 1) never();
  return flag;
}
TESTED int boxed(int n) {
  int *box = malloc(2 * sizeof *box);
  box[0] = 1, box[1] = 0;
  for (int i = 0; i < n; i++) { if (box[0] != 1) leak(box); box[1] += next(); }
  int sum = box[1];
  free(box);
  return sum;
}
TESTED int held(int n) {
  int x = 1;
  struct { int *at; int turns; } holder = {&x, 0};
  for (int i = 0; i < n; i++) { if (*holder.at != 1) leak(&holder); *holder.at = 2 - *holder.at; holder.turns += next(); }
  if (x != 1) never();
  return holder.turns;
}
TESTED int element(int n) {
  unsigned char a[16] = {0};
  long k = 5;
  for (int i = 0; i < n; i++) { if (a[k]) k = next() & 15; a[k] *= 2; use(i); }
  if (a[5] | a[6]) never();
  return k;
}
TESTED int table(int n) {
  struct { int key, uses, spare; } rows[6] = {{7}, {7}, {7}, {7}, {7}, {7}};
  int k = 2;
  for (int i = 0; i < n; i++) { rows[k].uses += next(); if (rows[k].key != 7) k = next() % 6; }
  if (k != 2) never();
  return rows[2].uses;
}
TESTED long pointer(int n) {
  long pair[2] = {4, 0}, *p = pair;
  for (int i = 0; i < n; i++) { p[1] += next(); if (p[0] != 4) p = far; }
  if (p != pair) never();
  return pair[1];
}
TESTED int either(int n) {
  int x = 1, y = 2, *p = &x;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) { if (*p != 1) p = next() & 1 ? &y : &elsewhere; *p = *p * *p; use(j); }
  if (y != 2) never();
  return x;
}

int main(void) {
  for (int n = 0; n < 9; n++) {
    mix(scalar(n)); mix(field(n)); mix(nested(n)); mix(boxed(n)); mix(held(n));
    mix(element(n)); mix(table(n)); mix(pointer(n)); mix(either(n));
  }
  return trace != 0xc282cedef66402f6ul;
}
