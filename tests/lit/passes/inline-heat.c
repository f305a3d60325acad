// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

void observe(long);
long table[64];

#define MIX(x, n) x = (x ^ table[n]) * 31 + (x >> 7);
#define MIX4(x, n) MIX(x, n) MIX(x, n + 1) MIX(x, n + 2) MIX(x, n + 3)
long step(long x) {
  MIX4(x, 0) MIX4(x, 4) MIX4(x, 8)
  return x;
}

// The arms of a loop that chooses among many are hot.
// CHECK-LABEL: @interpret(
// CHECK-NOT: @step(
// CHECK: {{^}}}
#define ARM(n) case n: observe(x + n); x += *code++ * n; break;
#define ARM8(n) ARM(n##0) ARM(n##1) ARM(n##2) ARM(n##3) ARM(n##4) ARM(n##5) ARM(n##6) ARM(n##7)
long interpret(const char *code, long x) {
  for (;;)
    switch (*code++) {
      ARM8(1) ARM8(2) ARM8(3)
    case 1: x = step(x); break;
    default: return x;
    }
}

// CHECK-LABEL: @choose_once(
// CHECK: call {{.*}}@step(
long choose_once(const char *code, long x) {
  switch (*code++) {
    ARM8(1) ARM8(2) ARM8(3)
  case 1: x = step(x); break;
  }
  return x;
}

#define SLOW_PATH(name)                                                                                                \
  static long name(long n) {                                                                                           \
    for (long i = 0; i < n; i++)                                                                                       \
      observe(table[i]), observe(i), observe(n), observe(n * i);                                                       \
    return table[n];                                                                                                   \
  }
SLOW_PATH(refill)
SLOW_PATH(fill)

// An only call stays a call where it is rare, or its caller would save registers for it each time.
// CHECK-LABEL: @rarely(
// CHECK: call {{.*}}@refill(
long rarely(long n) { return __builtin_expect(table[n] != 0, 1) ? table[n] : refill(n); }

// CHECK-LABEL: @often(
// CHECK-NOT: @fill(
// CHECK: {{^}}}
long often(long n) { return table[n] != 0 ? table[n] : fill(n); }
