// Local tables of addresses that no linker can compute.
#include <stdint.h>
int a, b, c, d;
_Thread_local int mine;
volatile int one = 1;
int main(void) {
  intptr_t distances[4] = {(char *)&a - (char *)&b, (intptr_t)&a + (intptr_t)&b, (intptr_t)&c - (intptr_t)&one, 0};
  short low[4] = {(intptr_t)&a, (intptr_t)&b, (intptr_t)&c, (intptr_t)&d};
  int *places[4] = {&a, &mine, &c, &d};
  intptr_t negated[4] = {-(intptr_t)&a, ~(intptr_t)&b, -(intptr_t)&c, 1};
  return distances[one] - (intptr_t)&a == (intptr_t)&b && low[one] == (short)(intptr_t)&b && places[one] == &mine &&
         ~negated[one] == (intptr_t)&b ? 0 : 1;
}
