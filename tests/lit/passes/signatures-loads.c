// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

struct pair { int a, b; };
void act(int);

__attribute__((noinline)) static int reads(const struct pair *p) { return p->a * p->b; }

__attribute__((noinline)) static int reads_later(const struct pair *p) {
  act(0);
  return p->a;
}

__attribute__((noinline)) static int may_not_read(const struct pair *p, int wanted) { return wanted ? p->b : 0; }

// CHECK-LABEL: define {{.*}} @caller(
// CHECK: @reads(i32 %0, i32 %1)
// CHECK: @reads_later(ptr
// CHECK: @may_not_read(ptr
int caller(int a, int b) {
  struct pair p = {a, b}, q = {b, a};
  return reads(&p) + reads_later(&q) + may_not_read(&q, a);
}
