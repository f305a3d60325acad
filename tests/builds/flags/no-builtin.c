// DEFINE: %{ir} = weir-cc -O2 -S -emit-llvm %s -o -
// RUN: %{ir} | FileCheck %s --check-prefix=KNOWN
// RUN: %{ir} -fno-builtin | FileCheck %s --implicit-check-not=@llvm.mem
// RUN: %{ir} -ffreestanding | FileCheck %s --implicit-check-not=@llvm.mem
// RUN: %{ir} -fno-builtin-malloc -fno-builtin-free -fno-builtin-strlen -fno-builtin-printf -fno-builtin-memset \
// RUN:   -fno-builtin-memcpy -fno-builtin-memmove | FileCheck %s --implicit-check-not=@llvm.mem

typedef __SIZE_TYPE__ size_t;
void *malloc(size_t);
void free(void *);
size_t strlen(const char *);
int printf(const char *, ...);

// KNOWN-LABEL: @allocates(
// KNOWN-NEXT: ret void
// CHECK-LABEL: @allocates(
// CHECK: call {{.*}} @malloc(
// CHECK: store i32 1
// CHECK: call {{.*}} @free(
void allocates(void) {
  int *p = malloc(sizeof *p);
  *p = 1;
  free(p);
}

// KNOWN-LABEL: @measures(
// KNOWN-NEXT: ret i{{32|64}} 3
// CHECK-LABEL: @measures(
// CHECK: call {{.*}} @strlen(
size_t measures(void) { return strlen("abc"); }

// CHECK-LABEL: @prints(
// CHECK: call {{.*}} @printf(
void prints(void) { printf("hello\n"); }

// A C library's own definitions must not become calls of themselves.
// CHECK-LABEL: @fills(
void fills(char *to, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] = 0;
}

// CHECK-LABEL: @copies(
void copies(char *restrict to, const char *restrict from, size_t count) {
  for (size_t i = 0; i < count; i++)
    to[i] = from[i];
}
