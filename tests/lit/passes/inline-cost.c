// The sizes are far from the thresholds, which may be tuned.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

void act(int);

#define TEN(x) x x x x x x x x x x
#define LONG_BODY TEN(TEN(act(1); act(2);))

void large(void) { LONG_BODY }

void mostly_dead(int mode) {
  if (mode) {
    LONG_BODY
  }
  act(3);
}

static void called_once(void) { LONG_BODY }

// CHECK-LABEL: define {{.*}} @keeps_calls(
// CHECK-NEXT: call void @large()
// CHECK-NEXT: call void @mostly_dead(
void keeps_calls(int mode) {
  large();
  mostly_dead(mode);
}

// CHECK-LABEL: define {{.*}} @constant_argument(
// CHECK-NEXT: call void @act(i32 noundef 3)
// CHECK-NEXT: ret void
void constant_argument(void) { mostly_dead(0); }

// CHECK-LABEL: define {{.*}} @moves_the_body(
// CHECK-NOT: @called_once
void moves_the_body(void) { called_once(); }
