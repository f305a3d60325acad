// RUN: clang -O2 -g -gno-inline-line-tables -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s --implicit-check-not=inlinedAt

static int twice(int x) { return x * 2; }

// CHECK: shl {{.*}} !dbg [[CALL:![0-9]+]]
// CHECK: [[CALL]] = !DILocation(line: [[@LINE+1]],
int caller(int x) { return twice(x); }
