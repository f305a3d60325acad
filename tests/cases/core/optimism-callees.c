// Once it is known whom a call calls, the callee is inlined.
// AT-MOST: invariant 0 call [^@]*(%[\w.]+|@(twice|thrice|even|odd|count))\(
// AT-MOST: in_field 0 call [^@]*(%[\w.]+|@(twice|thrice|even|odd|count))\(
// AT-MOST: chosen 0 call [^@]*(%[\w.]+|@(twice|thrice|even|odd|count))\(
// AT-MOST: trampoline 0 call [^@]*(%[\w.]+|@(twice|thrice|even|odd|count))\(
// AT-MOST: ping 0 call [^@]*(%[\w.]+|@(twice|thrice|even|odd|count))\(
// AT-MOST: pong 0 call [^@]*(%[\w.]+|@(twice|thrice|even|odd|count))\(
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

static long twice(long v) { return 2 * v + next(); }
static long thrice(long v) { return 3 * v - 1; }
typedef void *(*State)(long *);
static void *odd(long *v);
static void *even(long *v) { *v /= 2; return *v & 1 ? (void *)odd : (void *)even; }
static void *odd(long *v) { if (*v == 1) return 0; *v = 3 * *v + 1; return (void *)even; }
static void count(long *total, long v) { *total += v; }
long total;

TESTED long invariant(int n) {
  long (*step)(long) = twice, v = 1;
  for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) { v = step(v & 255); if (step != twice) step = labs; }
  return v;
}
TESTED long in_field(int n) {
  struct { long (*step)(long); long v; } s = {twice, 1};
  for (int i = 0; i < n; i++) { if (s.step != twice) use((long)&s); s.v = s.step(s.v); }
  return s.v;
}
TESTED long chosen(int n) {
  long (*step)(long) = n & 1 ? twice : thrice, v = 1;
  for (int i = 0; i < n; i++) v = step(v);
  return v;
}
TESTED long trampoline(long v) {
  long steps = 0;
  for (State state = v & 1 ? odd : even; state; steps++) state = (State)state(&v);
  return steps;
}
TESTED static void pong(int n, void (*then)(long *, long), long *context);
TESTED static void ping(int n, void (*then)(long *, long), long *context) {
  if (n > 0) pong(n - 1, then, context);
  then(context, n);
  use(n);
}
TESTED static void pong(int n, void (*then)(long *, long), long *context) { ping(n / 2, then, context); then(context, 1); use(-n); }

int main(void) {
  for (int n = 1; n < 9; n++) {
    mix(invariant(n)); mix(in_field(n)); mix(chosen(n)); mix(trampoline(n)); ping(n, count, &total); mix(total);
  }
  return trace != 0x5d0a74fc812daa44ul;
}
