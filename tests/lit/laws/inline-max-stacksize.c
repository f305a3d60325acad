// RUN: weir-cc -O2 -finline-max-stacksize=64 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=LIMITED
// RUN: weir-cc -O2 -S -emit-llvm %s -o - | FileCheck %s

// LIMITED-LABEL: @walk(
// LIMITED-NOT: alloca
// LIMITED: call {{.*}}@report(
// CHECK-LABEL: @walk(
// CHECK: alloca [200 x i8]
// CHECK-NOT: alloca
// CHECK: call {{.*}}@report_at_length(
void use(char *);
int more(int);
static void report(int n) { char b[200]; b[0] = n; use(b); }
static void report_at_length(int n) { char b[16384]; b[0] = n; use(b); }
int walk(int (*callback)(int), int n) {
  if (n < 0) report(n);
  if (n > 9) report_at_length(n);
  return more(callback(n));
}
