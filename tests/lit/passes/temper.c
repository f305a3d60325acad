// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

// CHECK-LABEL: define {{.*}} @both(
// CHECK: !llvm.loop [[COLD:![0-9]+]]
// CHECK: !llvm.loop [[HOT:![0-9]+]]
// CHECK-DAG: [[COLD]] = distinct !{[[COLD]], [[PROGRESS:![0-9]+]], [[HINT:![0-9]+]], [[SINGLE:![0-9]+]]}
// CHECK-DAG: [[HINT]] = !{!"llvm.loop.unroll.runtime.disable"}
// CHECK-DAG: [[SINGLE]] = !{!"llvm.loop.interleave.count", i32 1}
// CHECK-DAG: [[HOT]] = distinct !{[[HOT]], [[PROGRESS]]}
void both(int *p, int n, int rare) {
  if (__builtin_expect(rare, 0))
    for (int i = 0; i < n; i++) p[i] += 3;
  for (int i = 0; i < n; i++) p[i] *= 5;
}
