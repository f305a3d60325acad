// DEFINE: %{ir} = weir-cc -O2 -S -emit-llvm %s -o -
// DEFINE: %{check} = FileCheck %s --implicit-check-not='call '
// RUN: %{ir} | %{check}
// RUN: %{ir} -fno-inline | %{check} --check-prefixes=CHECK,PLAIN,HINTED
// RUN: %{ir} -fno-inline-functions | %{check} --check-prefixes=CHECK,PLAIN,HINTED
// RUN: %{ir} -finline-hint-functions | %{check} --check-prefixes=CHECK,PLAIN

static int plain(int x) { return x + 1; }
static inline int hinted(int x) { return x * 3; }
static inline __attribute__((always_inline)) int forced(int x) { return x ^ 5; }

// CHECK-LABEL: define {{.*}} @f(
// PLAIN: call {{.*}} @plain(
// HINTED: call {{.*}} @hinted(
int f(int x) { return forced(hinted(plain(x))); }
