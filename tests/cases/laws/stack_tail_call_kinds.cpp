// Recursion millions deep that clang makes a loop: results in several registers, accumulators, ignored results.
#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>
#define NOINLINE __attribute__((noinline))
#define CHECK(c) ((c) ? (void)0 : std::_Exit(__LINE__))
volatile long depth = 3000000;
struct Ints { int a, b; };
struct Three { int a, b, c; };
struct Mixed { double x; long n; };
struct Floats { float x, y; };
struct Large { long a, b, c, d; };
struct Node { Node *next; long value; };
long effects;

NOINLINE Ints ints(long n, int k) { if (!n) return {k, 2}; return ints(n - 1, k ^ 1); }
NOINLINE Three three(long n, int k) { if (!n) return {k, 2, 3}; return three(n - 1, k ^ 1); }
NOINLINE Mixed mixed(long n, double x) { if (!n) return {x, 5}; return mixed(n - 1, x + 1); }
NOINLINE Floats floats(long n, float x) { if (!n) return {x, 5}; return floats(n - 1, -x); }
NOINLINE Large large(long n, long k) { if (!n) return {k, 1, 2, 3}; return large(n - 1, k + 1); }
NOINLINE std::pair<long, long> pair(long n, long k) { return n ? pair(n - 1, k + 2) : std::pair{k, -k}; }
NOINLINE std::optional<long> find(const Node *p) { if (!p) return {}; if (p->value == 9) return p->value; return find(p->next); }
NOINLINE std::string_view drop(std::string_view s, long n) { return n ? drop(s, n - 1) : s.substr(1); }
NOINLINE unsigned long product(long n) { return n ? (2 * n + 1) * product(n - 1) : 3; }
NOINLINE long bits(const Node *p) { return p ? bits(p->next) ^ p->value : 8; }
NOINLINE long both_sides(const Node *p) { return p ? 1 + both_sides(p->next) + p->value : 0; }
NOINLINE long minus(long n) { return n ? minus(n - 1) - 2 : 1; }
NOINLINE long most(const Node *p) { return p ? std::max(p->value, most(p->next)) : -1; }
NOINLINE bool all_small(const Node *p) { return !p || (p->value < 10 && all_small(p->next)); }
NOINLINE long ignores(long n) { if (n) { ++effects; ignores(n - 1); } return n; }
NOINLINE long some_paths(long n) { if (!n) return 4; if (n & 1) return some_paths(n - 1); return some_paths(n - 1) + 3; }
static long odd(long n);
NOINLINE long even(long n) { return n ? odd(n - 1) + 1 : 0; }
static long odd(long n) { return n ? even(n - 1) + 2 : 0; }

int main() {
  long n = depth;
  Node *list = static_cast<Node *>(std::calloc(n, sizeof(Node)));
  for (long i = 0; i + 1 < n; i++) list[i].next = list + i + 1;
  list[n - 1].value = 9;
  CHECK(ints(n, 1).a == 1 && three(n, 1).c == 3 && mixed(n, 0).x == n && floats(n, 2).x == 2 && large(n, 0).a == n);
  CHECK(pair(n, 0).second == -2 * n && *find(list) == 9 && drop("ab", n) == "b");
  CHECK(product(n) % 2 == 1 && product(2) == 45 && bits(list) == 1 && both_sides(list) == n + 9 && minus(n) == 1 - 2 * n);
  CHECK(most(list) == 9 && all_small(list) && ignores(n) == n && effects == n);
  CHECK(some_paths(n) == 4 + 3 * n / 2 && even(n) == 3 * n / 2);
}
