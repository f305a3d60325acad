// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

void observe(long);
void use(long, long, long, long, long, long);

// With registers to spare, every invariant leaves.
// CHECK-LABEL: @roomy(
// CHECK: xor i64 {{.*}}, 5
// CHECK: phi
void roomy(long a, long n) {
  for (long i = 0; i < n; i++)
    observe(a ^ 5);
}

// In a crowded loop, one instruction costs no more than a reload would. A slow one still leaves.
// CHECK-LABEL: @crowded(
// CHECK-NOT: xor
// CHECK: sdiv
// CHECK: phi
// CHECK: xor i64 {{.*}}, 5
void crowded(long a, long b, long c, long d, long e, long f, long n) {
  for (long i = 0; i < n; i++) {
    observe(a / 7);
    use(a, b, c, d, e, f);
    observe(a ^ 5);
  }
}

struct node {
  struct node *left, *right;
};
__attribute__((noinline)) long count(struct node *tree) { return tree ? count(tree->left) + count(tree->right) + 1 : 0; }

// A call that only reads leaves, though it may never return, if nothing is seen before it.
// CHECK-LABEL: @repeats(
// CHECK-NOT: phi
// CHECK: call {{.*}}@count(
long repeats(struct node *tree, long n) {
  long last = 0, i = 0;
  do
    last ^= count(tree) + i;
  while (++i < n);
  return last;
}

// CHECK-LABEL: @repeats_and_writes(
// CHECK: phi
// CHECK: call {{.*}}@count(
long repeats_and_writes(struct node *tree, long n) {
  long last = 0, i = 0;
  do {
    last ^= count(tree) + i;
    tree->left = 0;
  } while (++i < n);
  return last;
}
