// RUN: weir-cc -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=DELETED
// RUN: weir-cc -O2 -fno-delete-null-pointer-checks -S -emit-llvm %s -o - | FileCheck %s

void use(int);

// CHECK-LABEL: @after_load(
// CHECK: icmp {{eq|ne}} ptr %{{.*}}, null
int after_load(int *p) {
  use(*p);
  return p == 0;
}

// DELETED-LABEL: @stores(
// DELETED-NEXT: unreachable
// CHECK-LABEL: @stores(
// CHECK-NEXT: store i32 1, ptr null
// CHECK-NEXT: ret void
void stores(void) { *(int *){0} = 1; }

// CHECK-LABEL: @loads(
// CHECK-NEXT: load i32, ptr null
int loads(void) { return *(int *){0}; }

// CHECK-LABEL: @calls(
// CHECK-NEXT: call void null()
void calls(void) { (void (*)(void)){0}(); }

// CHECK-LABEL: @on_one_path(
// CHECK: {{select|phi}} {{.*}}null
int on_one_path(int *p, int c) { return *(c ? p : 0); }

// CHECK-LABEL: define {{.*}} @parameter(
// CHECK-NOT: nonnull
// CHECK: ret i32
int parameter(int *p) { return *p; }
