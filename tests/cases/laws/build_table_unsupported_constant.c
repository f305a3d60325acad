// No back end can put (address ^ 0x55) in an initializer.
#include <stdint.h>
int a, b, c, d, e;
volatile int one = 1;
int main(void) {
  uintptr_t t[5] = {(uintptr_t)&a ^ 0x55, (uintptr_t)&b ^ 0x55, (uintptr_t)&c ^ 0x55, (uintptr_t)&d ^ 0x55, (uintptr_t)&e ^ 0x55};
  return (int *)(t[one] ^ 0x55) == &b ? 0 : 1;
}
