// RUN: weir-cc -O2 -g -c %s -o %t.o -Rpass-missed=weir -fno-caret-diagnostics -fweir-save-input=%t.bc 2> %t.said
// RUN: FileCheck %s --implicit-check-not="'later'" --implicit-check-not=Rpass= < %t.said
// RUN: weir-opt %t.bc -o /dev/null --pass-remarks-missed=weir 2>&1 | FileCheck %s

// The inliner comes by several times, and says it once.
// RUN: grep -c "'kept'" %t.said | grep -x 1

int use(int), keep(int *);
#define FOUR(x) x x x x

__attribute__((noinline)) int kept(int x) { return use(x); }
__attribute__((weak)) int weak(int x) { return x; }
__attribute__((target("avx2"))) int wide(int x) { return x; }
int large(int x) { FOUR(FOUR(FOUR(x = use(x);))) return x; }

int calls(int x) {
  struct { int a, b; } pair = {x, x};
  // CHECK-DAG: missed.c:[[#@LINE+1]]:3: {{.*}}did not inline the call of 'kept': it is marked noinline
  kept(pair.a);
  // CHECK-DAG: missed.c:[[#@LINE+1]]:3: {{.*}}did not inline the call of 'weak': the linker may replace its definition
  weak(x);
  // CHECK-DAG: missed.c:[[#@LINE+1]]:3: {{.*}}did not inline the call of 'wide': its target features
  wide(x);
  // CHECK-DAG: missed.c:[[#@LINE+1]]:10: {{.*}}did not inline the call of 'large': it is too large
  return large(x);
}

int slots(int i) {
  // CHECK-DAG: missed.c:[[#@LINE+1]]:{{.*}}did not promote the variable 'escapes': its address escapes
  int escapes = 0;
  // CHECK-DAG: missed.c:[[#@LINE+1]]:{{.*}}did not promote the variable 'table': an access to it has no constant offset
  int table[64] = {i};
  return keep(&escapes) + table[i];
}

// What `seo` promotes later was not missed.
int withdrawn(int a, int b, long i) {
  int later[2] = {a, b};
  return later[i];
}

void loops(int *a, int *b, int n, int d) {
  for (int i = 0; i < n; i++) {
    // CHECK-DAG: missed.c:[[#@LINE+1]]:12: {{.*}}did not hoist the load: the loop may write what it reads
    a[i] = *b;
    // CHECK-DAG: missed.c:[[#@LINE+1]]:23: {{.*}}did not hoist the sdiv: it may trap, and the loop may not reach it
    if (use(i)) use(n / d);
  }
}

void threads(int x) {
  int done = 0;
  // CHECK-DAG: missed.c:[[#@LINE+1]]:{{.*}}did not thread the jump: it decides a branch, but the code up to there
  if (x) use(1), done = 1;
  FOUR(FOUR(use(0);))
  if (done) use(2);
}

void sinks(int c, int a, int b, int d, int *p, int *q) {
  // CHECK-DAG: missed.c:[[#@LINE+1]]:{{.*}}did not sink the store below its branch
  if (c) use(1), p[1] = a; else keep(p), q[2] = b;
}

void budget(volatile float *out, int *in, int n) {
  // CHECK-DAG: missed.c:[[#@LINE+1]]:{{.*}}did less for the load: over the budget of {{[0-9]+}} writers in a loop
  do { int x = *in; FOUR(FOUR(FOUR(FOUR(FOUR(*out = x;))))) } while (--n);
}
// RUN: weir-cc -O2 -c %s -o %t.o -fsave-optimization-record -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD: Name: OverBudget
// RECORD: Budget: writers in a loop
