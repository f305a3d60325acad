// RUN: weir-cc --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -x cl -S %s -o - | FileCheck %s
// No constant can be in the stack's address space.

// CHECK: {{^}}k:
// CHECK: s_endpgm
kernel void k(global int *o, int i) { int t[] = {3, 1, 4, 1, 5, 9, 2, 6}; *o = t[i]; }
