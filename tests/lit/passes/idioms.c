// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir --passes=promote,simplify,rotate,simplify,hoist,idioms,count %t.ll | FileCheck %s

struct pair { long a, b; };

// CHECK-LABEL: define {{.*}} @fill(
// CHECK: @llvm.memset{{.*}} i8 -1
// CHECK-NOT: store
void fill(int *p, int n) {
  for (int i = 0; i < n; i++) p[i] = -1;
}

// CHECK-LABEL: define {{.*}} @fill_fields(
// CHECK: @llvm.memset
// CHECK-NOT: store
void fill_fields(struct pair *p, struct pair *end) {
  for (; p != end; p++) p->a = p->b = 0;
}

// CHECK-LABEL: define {{.*}} @copy(
// CHECK: @llvm.memcpy
// CHECK-NOT: store
void copy(int *restrict to, int *from, long n) {
  for (long i = n; i >= 0; i--) to[i] = from[i];
}

// CHECK-LABEL: define {{.*}} @shift(
// CHECK: @llvm.memmove
// CHECK-NOT: store
void shift(int *p, long n) {
  for (long i = 0; i < n; i++) p[i] = p[i + 1];
}

// CHECK-LABEL: define {{.*}} @smears(
// CHECK-NOT: @llvm.mem
void smears(int *p, long n) {
  for (long i = 0; i < n; i++) p[i + 1] = p[i];
}

// CHECK-LABEL: define {{.*}} @may_overlap(
// CHECK-NOT: @llvm.mem
void may_overlap(int *to, int *from, long n) {
  for (long i = 0; i < n; i++) to[i] = from[i];
}

// CHECK-LABEL: define {{.*}} @leaves_gaps(
// CHECK-NOT: @llvm.mem
void leaves_gaps(struct pair *p, long n) {
  for (long i = 0; i < n; i++) p[i].a = 0;
}

// CHECK-LABEL: define {{.*}} @reads_meanwhile(
// CHECK-NOT: @llvm.mem
int reads_meanwhile(int *p, int *q, long n) {
  int sum = 0;
  for (long i = 0; i < n; i++) p[i] = 0, sum += *q;
  return sum;
}

// CHECK-LABEL: define {{.*}} @memset(
// CHECK-NOT: @llvm.mem
// CHECK: ret
void *memset(void *p, int c, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) ((char *)p)[i] = c;
  return p;
}
