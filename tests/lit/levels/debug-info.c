// Promoted and inlined variables keep their descriptions, and -g changes no instruction.
// RUN: clang -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll -o %t.with && FileCheck %s < %t.with
// RUN: opt -strip-debug %t.ll | %weir -O2 | opt -S -passes=strip | grep '^  ' | sed 's/, !.*//' > %t.without
// RUN: opt -S -passes=strip %t.with | grep '^  ' | sed 's/, !.*//' | diff -u - %t.without

static int square(int side) { return side * side; }

// CHECK-LABEL: define {{.*}} @f(
// CHECK-NOT: alloca
// CHECK: #dbg_value(i32 %
// CHECK-DAG: !DILocalVariable(name: "side"
// CHECK-DAG: !DILocalVariable(name: "total"
// CHECK-DAG: !DILocation({{.*}}inlinedAt:
int f(int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += square(i);
  return total;
}
