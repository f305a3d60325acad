// Each handler of an interpreter keeps a jump of its own.
// RUN: weir-cc --target=x86_64-linux-gnu -O2 -S %s -o - | FileCheck %s
// CHECK-COUNT-6: jmpq *

#define NEXT goto *handlers[(operand = *code >> 8, *code++ & 7)]
long run(const unsigned short *code, long *top) {
  static const void *const handlers[] = {&&push, &&add, &&subtract, &&multiply, &&skip, &&stop};
  long operand;
  NEXT;
push: *++top = operand; NEXT;
add: top[-1] += top[0], --top; NEXT;
subtract: top[-1] -= top[0], --top; NEXT;
multiply: top[-1] *= top[0], --top; NEXT;
skip: code += operand; NEXT;
stop: return *top;
}
