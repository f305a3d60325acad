// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s
// RUN: clang --target=aarch64-linux-gnu -march=armv9-a+sme -ffreestanding -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s --check-prefix=SME

#ifdef __x86_64__
#define WIDE __attribute__((target("avx2")))
typedef float Lanes __attribute__((vector_size(16)));
Lanes source(void);

int plain(int x) { return x + 1; }
WIDE int wide(int x) { return x + 2; }
float passes(void) { return source()[0]; }

// CHECK-LABEL: @has_more(
// CHECK-NOT: call
// CHECK: ret
WIDE int has_more(int x) { return plain(x); }

// CHECK-LABEL: @has_less(
// CHECK: call i32 @wide(
int has_less(int x) { return wide(x); }

// CHECK-LABEL: @changes_convention(
// CHECK: call float @passes(
WIDE float changes_convention(void) { return passes(); }
#else
#include <arm_sve.h>

// The length of a vector differs between the modes.
long lanes(void) __arm_streaming { return svcntb(); }

// SME-LABEL: @other_mode(
// SME: call i64 @lanes(
long other_mode(void) { return lanes(); }
#endif
