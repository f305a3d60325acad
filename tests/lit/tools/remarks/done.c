// RUN: weir-cc -O2 -g -c %s -o %t.o -Rpass=weir -fno-caret-diagnostics 2>&1 | FileCheck %s --implicit-check-not='did not'

// Remarks change no code, and nothing is said unless it is asked for.
// RUN: weir-cc -O2 -g -c %s -o %t.quiet.o 2>&1 | count 0
// RUN: weir-cc -O2 -g -c %s -o %t.all.o -Rpass=weir -Rpass-missed=weir 2> /dev/null && cmp %t.quiet.o %t.all.o

// RUN: weir-cc -O2 -c %s -o %t.o -fsave-optimization-record -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefix=RECORD < %t.yaml
// RECORD:      Pass: weir-inline
// RECORD-NEXT: Name: Done
// RECORD-NEXT: DebugLoc: {{.*}}done.c
// RECORD:      Function: inlines
// RECORD:      Subject: 'the call of ''twice'''

// RUN: weir-cc -O2 -c %s -o %t.o -ftime-report 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: Weir's passes
// TIME-DAG: %) hoist{{$}}
// TIME-DAG: %) lift{{$}}
// RUN: weir-cc -O2 -c %s -o %t.o -ftime-trace=%t.json -ftime-trace-granularity=0
// RUN: grep -F '"name":"weir-hoist","args":{"detail":"hoists"}' %t.json

int use(int);
static int twice(int x) { return x + x; }
static inline __attribute__((always_inline)) int forced(int x) { return use(x); }

// CHECK-DAG: done.c:[[#@LINE+2]]:29: remark: inlined the call of 'twice' into 'inlines' [-Rpass=weir-inline]
// CHECK-DAG: done.c:[[#@LINE+1]]:40: remark: inlined the call of 'forced' into 'inlines', as always_inline asks
int inlines(int x) { return twice(x) + forced(x); }

int promotes(int x) {
  // CHECK-DAG: done.c:[[#@LINE+1]]:{{.*}} promoted the variable 'plain' to a value [-Rpass=weir-lift]
  int plain = x;
  // CHECK-DAG: done.c:[[#@LINE+1]]:{{.*}} promoted the variable 'pair' to values [-Rpass=weir-promote]
  struct { int a, b; } pair = {plain, use(x)};
  return pair.a + pair.b;
}

void threads(int x) {
  int done = 0;
  // CHECK-DAG: done.c:[[#@LINE+1]]:{{.*}} threaded the jump through the branch that it decides
  if (x) use(1), done = 1;
  if (done) use(2), use(3);
}

void hoists(int a, int b) {
  // CHECK-DAG: done.c:[[#@LINE+1]]:16: remark: hoisted the mul out of a loop [-Rpass=weir-hoist]
  while (use(a * b)) {}
}

void sinks(int c, int *p) {
  // CHECK-DAG: done.c:[[#@LINE+1]]:{{.*}} sank the call of 'use' below the branch whose arms end alike [-Rpass=weir-motion]
  if (c) *p = 1, use(1); else use(2);
}

// A function that gets a new signature keeps its remarks.
// CHECK-DAG: done.c:[[#@LINE+2]]:{{.*}} inlined the call of 'twice' into 'shrinks'
// CHECK-DAG: done.c:[[#@LINE+1]]:{{.*}} dropped the unused parameters or result of 'shrinks'
__attribute__((noinline)) static int shrinks(int x, int unused) { return use(twice(x)); }
void calls_shrinks(int x) { shrinks(x, x); }
