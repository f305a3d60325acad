// What the generated programs link with. It is compiled apart, so the optimizer knows nothing of it.
#include <cstdint>
#include <cstdio>

struct Test {
  uint64_t number;
  uint32_t (*function)(uint64_t x, uint64_t y, uint32_t *p, uint32_t *q);
};

static uint32_t trace;

extern "C" {
// The linker gathers one entry for each test, so a test can be dropped without editing a list.
extern const Test __start_tests[] __attribute__((weak)), __stop_tests[] __attribute__((weak));

alignas(16) uint32_t cells[16];
uint32_t *held = cells;

void observe(uint32_t x) {
  trace = (trace ^ trace >> 15) * 0x9E3779B1 + x;
  cells[1] = trace;
}

uint32_t hide(uint32_t x) { return x; }

void *hide_address(void *p) { return p; }

uint32_t peek(const uint32_t *p) { return *p * 3; }

void touch(uint32_t *p) {
  uint32_t old = *p;
  *p = old * 5 + 1;
  observe(old);
}

void touch_held() { touch(held); }

// Declared as touching no memory, so only unwinding shows what was stored before it.
void check(uint32_t x) {
  if (x % 8 == 3)
    throw x;
}

void may_throw(uint32_t x) {
  observe(x);
  if (x % 8 == 3)
    throw x;
}
}

__attribute__((noinline)) static void call(const Test &test, uint64_t x, uint64_t y, unsigned round) {
  // Moves the stack, so that a slot that is aligned too little does not pass by luck.
  *static_cast<volatile char *>(__builtin_alloca(16 + round % 4 * 16)) = 0;
  alignas(16) uint32_t buffer[16];
  for (unsigned i = 0; i < 16; ++i)
    buffer[i] = cells[i] = round % 2 ? i * 0x01234567 + round : (i + round / 2) % 5;
  uint32_t *const places[] = {buffer, cells, buffer + 1, buffer + 8, cells + 2};
  try {
    observe(test.function(x, y, places[round % 3], places[round % 5]));
  } catch (uint32_t thrown) {
    observe(~thrown);
  }
  for (unsigned i = 0; i < 16; ++i)
    trace = trace * 33 + buffer[i] * 7 + cells[i];
}

int main() {
  const int64_t edges[] = {0,   1,   2,      3,      5,         8,         -1,        -2,        126,       127,
                           128, 255, 0x7FFF, -32768, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN, 0x7FFFFFFC};
  for (const Test *test = __start_tests; test != __stop_tests; ++test) {
    unsigned round = trace = 0;
    for (int64_t x : edges)
      for (int64_t y : edges)
        call(*test, x, y, round++);
    for (uint64_t x = 1; round < 450;) {
      x = x * 6364136223846793005 + 1442695040888963407;
      call(*test, x >> (round % 64), round % 4 ? x >> 23 : (x >> (round % 64)) + round % 3, round);
      ++round;
    }
    std::printf("f%u %u\n", unsigned(test->number), trace);
    std::fflush(stdout);
  }
}
