// llvm.eh.typeid.for answers by its own function's tables: outlined, it picks the wrong catch.
struct A { int v; };
int seen[4], total;
__attribute__((noinline)) void thrower(int k) { if (k) throw A{k}; }
__attribute__((noinline)) void note(int k) noexcept { total = total * 10 + k; }
#define F(name, pre) __attribute__((noinline)) int name(int k) { pre; try { thrower(k); } catch (A &) { note(1); note(3); } catch (...) { note(2); } return k + 1; }
F(f, seen[0]++) F(g, seen[1] ^= k) F(h, seen[2] *= k + 3) F(i, (void)0)
int main() { f(1); g(1); h(1); i(1); return total == 13131313 ? 0 : 1; }
