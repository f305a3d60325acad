// Requests that reach the code generator as attributes outlive inlining.
// RUN: weir-cc -O2 -fstack-protector-strong -S %s -o - | FileCheck %s --check-prefix=PROTECTED
// RUN: weir-cc -O2 -ftrivial-auto-var-init=zero %s -o %t && %t
// RUN: weir-cc -O2 -finstrument-functions -S -emit-llvm %s -o - | FileCheck %s --check-prefix=TRACED

__attribute__((weak)) int sum(const char *bytes) { return bytes[0] + bytes[63]; }
__attribute__((weak)) void soil(char *bytes) { __builtin_memset(bytes, 1, 64); }

static int with_buffer(int soils) {
  char buffer[64];
  if (soils)
    soil(buffer);
  return sum(buffer);
}

// PROTECTED-LABEL: main:
// PROTECTED: __stack_chk_fail
// TRACED-LABEL: define {{.*}} @main(
// TRACED: @__cyg_profile_func_enter(ptr {{.*}}@main
// TRACED: @__cyg_profile_func_enter(ptr {{.*}}@with_buffer
int main(void) { return with_buffer(1) - 2 + with_buffer(0); }
