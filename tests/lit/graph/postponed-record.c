// Sealing puts a value before its first use. The variable that held it is described there, if it still holds it.
// RUN: clang -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: %weir -O2 %t.ll | FileCheck %s

void observe(float);

// CHECK-LABEL: define {{.*}} @kept(
// CHECK: [[PRODUCT:%[^ ]+]] = fmul
// CHECK-NEXT: #dbg_value(float [[PRODUCT]],
void kept(float x, int flag) {
  float product = x * x;
  if (flag)
    observe(0);
  observe(product);
}

// CHECK-LABEL: define {{.*}} @superseded(
// CHECK: #dbg_value(float 1.{{.*}}, [[VARIABLE:![0-9]+]], !DIExpression
// CHECK: fmul
// CHECK-NOT: #dbg_value({{.*}}, [[VARIABLE]], !DIExpression
// CHECK: ret void
void superseded(float x, int flag) {
  float product = x * x;
  x = product;
  product = 1;
  if (flag)
    observe(0);
  observe(x);
}
