// Weir skips an unsplit coroutine, so LLVM's passes split and optimize it.
// RUN: weir-c++ -std=c++20 -O2 %s -o %t && %t | FileCheck %s
// RUN: weir-c++ -std=c++20 -O0 %s -o %t && %t | FileCheck %s
// RUN: weir-c++ -std=c++20 -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR --implicit-check-not=@llvm.coro

// CHECK: 1 4 9 16 caught 5

// IR: define {{.*}}squares{{.*}}.resume(
// IR-NOT: call {{.*}}yield_value

#include <coroutine>
#include <cstdio>

struct Generator {
  struct promise_type {
    int value;

    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) {
      value = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };

  ~Generator() { handle.destroy(); }

  std::coroutine_handle<promise_type> handle;
};

Generator squares(int limit) {
  for (int i = 1; i < limit; ++i)
    co_yield i * i;
  throw limit;
}

int main() {
  Generator generator = squares(5);
  try {
    for (;;) {
      generator.handle.resume();
      std::printf("%d ", generator.handle.promise().value);
    }
  } catch (int limit) {
    std::printf("caught %d\n", limit);
  }
}
