// Without SSE no function can return a double, and so no outlined one.
// FLAGS: -mno-sse
volatile int in[4] = {1,2,3,4}; int out;
__attribute__((noinline)) void note(int k) { out += k; }
#define F(name, op) __attribute__((noinline)) int name(int k) { note(1); note(2); note(3); double d = 0; for (int i = 0; i < in[3]; i++) d = d * 1.5 + in[i] / 3.0; return d op k; }
F(f, +) F(g, *) F(h, -) F(i, /)
int main(void) { return f(1) + g(2) + h(3) + i(4) == 19 ? 0 : 1; }
