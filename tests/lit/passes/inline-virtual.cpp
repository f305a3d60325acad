// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

struct Shape {
  virtual int sides() const = 0;
};
struct Square : Shape {
  int sides() const override { return 4; }
};
static int ask(const Shape &shape) { return shape.sides(); }

// CHECK-LABEL: define {{.*}} @devirtualized(
// CHECK-NEXT: ret i32 4
extern "C" int devirtualized() { return ask(Square()); }
