// RUN: clang --target=riscv64 -Oz -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -Oz %t.ll | FileCheck %s --implicit-check-not=.outlined --implicit-check-not=.merged
// RUN: clang --target=riscv64 -Oz -Xclang -disable-llvm-passes -S -emit-llvm -DPLAIN %s -o %t.ll
// RUN: %weir -Oz %t.ll | FileCheck %s --check-prefix=PLAIN
// An interrupt handler returns from the interrupt, so no function that it calls may be made in its image.

#ifdef PLAIN
#define HANDLER
#else
#define HANDLER __attribute__((interrupt))
#endif

void step(int);
#define BODY { step(1); step(2); step(3); step(4); step(5); step(6); }

// CHECK: define {{.*}} @first(
// PLAIN: @first.merged
HANDLER void first(void) BODY
HANDLER void second(void) BODY
