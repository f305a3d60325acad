// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s
// RUN: %weir -Os %t.ll | FileCheck %s --check-prefix=SMALL

struct node {
  struct node *left, *right;
};
void visit(struct node *);

// A function that calls itself twice tests for its leaves before it calls.
// CHECK-LABEL: @walk(
// CHECK: icmp {{eq|ne}} ptr %0, null
// CHECK: icmp {{eq|ne}} ptr {{.*}}, null
// CHECK: call void @walk(
// CHECK: icmp {{eq|ne}} ptr {{.*}}, null
// CHECK: call void @walk(
// CHECK-NOT: @walk(
// SMALL: icmp {{eq|ne}} ptr %0, null
// SMALL-NOT: icmp
void walk(struct node *tree) {
  if (!tree)
    return;
  walk(tree->left);
  walk(tree->right);
  visit(tree);
}
