// RUN: weir-cc -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=SMALL-GOES,LARGE-STAYS
// RUN: weir-cc -O2 -mllvm -inline-threshold=0 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=SMALL-STAYS,LARGE-STAYS
// RUN: weir-cc -O2 -mllvm -inline-threshold=2000 -S -emit-llvm %s -o - | FileCheck %s --check-prefixes=SMALL-GOES,LARGE-GOES

long table[64];
#define MIX(n) x = (x ^ table[n]) * 31 + (x >> 7);
#define MIX4(n) MIX(n) MIX(n + 1) MIX(n + 2) MIX(n + 3)
long small(long x) { MIX4(0) return x; }
long large(long x) { MIX4(0) MIX4(4) MIX4(8) MIX4(12) MIX4(16) MIX4(20) MIX4(24) MIX4(28) return x; }

// SMALL-GOES-NOT: call {{.*}}@small(
// SMALL-STAYS: call {{.*}}@small(
// LARGE-GOES-NOT: call {{.*}}@large(
// LARGE-STAYS: call {{.*}}@large(
long both(long x) { return large(small(x)); }

__attribute__((flatten)) long flat(long x) { return large(x); }
// LARGE-STAYS-LABEL: @flat(
// LARGE-STAYS-NOT: call {{.*}}@large(
