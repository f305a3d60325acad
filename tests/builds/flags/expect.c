// RUN: weir-cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=@llvm.expect
// RUN: weir-cc -O2 -S %s -o - | FileCheck %s --check-prefix=LAYOUT

void seldom(void), often(void), after(void);

static void choose(int x) {
  if (__builtin_expect(x > 7, 0))
    seldom();
  else
    often();
  after();
}

// CHECK: br i1 {{.*}}, !prof ![[WEIGHTS:[0-9]+]]
// CHECK: ![[WEIGHTS]] = !{!"branch_weights", {{.*}}i32 2000
// LAYOUT-LABEL: inlined:
// LAYOUT: often
// LAYOUT: seldom
void inlined(int x) { choose(x); }

// LAYOUT-LABEL: negated:
// LAYOUT: often
// LAYOUT: seldom
void negated(int x) {
  if (!__builtin_expect(x > 7, 1))
    seldom();
  else
    often();
  after();
}

// LAYOUT-LABEL: switched:
// LAYOUT: often
// LAYOUT: seldom
void switched(int x) {
  switch (__builtin_expect(x, 9)) {
  case 1: seldom(); break;
  case 9: often(); break;
  }
  after();
}
