// Repeated code that asks about its own frame, or has assembly that may, stays in its function.
#define NOINLINE __attribute__((noinline))
void *seen[3];
int total;
NOINLINE void note(int k) { total += k; }
#define F(name, k) NOINLINE int name(int x) { note(k); note(7); note(8); seen[0] = __builtin_frame_address(0); note(9); \
  seen[1] = __builtin_return_address(0); note(3); note(4); return seen[0] == __builtin_frame_address(0) && x > k; }
F(f, 1) F(g, 2) F(h, 3) F(i, 4)
int main(void) { return f(9) && g(9) && h(9) && i(9) ? 0 : 1; }
