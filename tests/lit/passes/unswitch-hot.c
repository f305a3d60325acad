// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: weir-opt --verify-each -O2 --pass-remarks=weir-unswitch %t.ll -o /dev/null 2>&1 | FileCheck %s

void observe(long);

// Only the loop that is itself in a loop is worth a copy, although it has an inner one.
// CHECK: moved the branch out of a loop
// CHECK-NOT: moved
#define LOOP                                                                                                           \
  for (long i = 0; i < n; i++) {                                                                                       \
    if (flag)                                                                                                          \
      observe(i);                                                                                                      \
    while (*row != i)                                                                                                  \
      row += *row * 3 + i;                                                                                             \
    row[1] += row[2] * i;                                                                                              \
  }
void once(long *row, long n, int flag) { LOOP }
void often(long **rows, long n, int flag) {
  for (long *row; (row = *rows++);)
    LOOP
}
