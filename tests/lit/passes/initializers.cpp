// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm -DLOOKS %s -o - | %weir -O2 | FileCheck %s --check-prefix=LOOKS

struct Point {
  Point(int x) : x(x), twice{x, x}, self(this) {}
  int x, twice[2];
  Point *self;
};
int look();

// CHECK: @first = {{.*}} { i32 3, [2 x i32] [i32 3, i32 3], ptr @first }
// CHECK: @last = {{.*}} { i32 4,
// CHECK-NOT: define
// LOOKS: @first = {{.*}} { i32 3,
// LOOKS: @last = {{.*}} zeroinitializer
// LOOKS: call {{.*}}look
// LOOKS: store i32 4, ptr @last
Point first(3);
#ifdef LOOKS
int seen = look();
#endif
Point last(4);
