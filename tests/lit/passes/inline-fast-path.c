// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

void act(int);
#define TEN(x) x x x x x x x x x x

int cached;
int get(int key) {
  if (__builtin_expect(cached == key, 1)) return 1;
  TEN(TEN(act(key);))
  return 0;
}

// The slow call would repeat the store.
int counts(int key) {
  if (__builtin_expect(cached++ == key, 1)) return 1;
  TEN(TEN(act(key);))
  return 0;
}

// CHECK-LABEL: define {{.*}} @hot(
// CHECK: load i32, ptr @cached
// CHECK: call i32 @get(
// CHECK-NOT: @cached
// CHECK: call i32 @counts(
void hot(int n) {
  for (int i = 0; i < n; i++) act(get(i) + counts(i));
}
