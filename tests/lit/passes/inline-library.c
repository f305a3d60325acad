// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s
// RUN: clang -O2 -fno-builtin -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | %weir -O2 | FileCheck %s --check-prefix=OWN
// OWN: call i32 @strncmp
// OWN: call i32 @strcmp
// OWN: call ptr @strcpy
// OWN: call double @sqrt

int strcmp(const char *, const char *), strncmp(const char *, const char *, unsigned long);
char *strcpy(char *, const char *);
double sqrt(double);

// CHECK-LABEL: define {{.*}} @prefix(
// CHECK: load i8
// CHECK: br
// CHECK: load i8
// CHECK-NOT: call
int prefix(const char *s) { return strncmp(s, "_Z!", 2); }

// CHECK-LABEL: define {{.*}} @both_known(
// CHECK-NEXT: ret i32 1
int both_known(void) {
  const char *high = "a\xff";
  return strcmp(high, "ab") > 0;
}

// CHECK-LABEL: define {{.*}} @copy(
// CHECK-NEXT: @llvm.memcpy{{.*}} i64 6
char *copy(char *to) { return strcpy(to, "hello"); }

// CHECK-LABEL: define {{.*}} @roots(
// CHECK: call double @llvm.sqrt
// CHECK: call double @sqrt
double roots(double x, double y) { return sqrt(x * x + y * y) + sqrt(x * y); }
