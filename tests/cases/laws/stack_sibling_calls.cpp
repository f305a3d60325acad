// Two files call each other millions deep, which needs a jump for each call.
// ALSO-WITH: OTHER
struct Pair { long a, b; };
Pair ping(long n, long k), pong(long n, long k);
int tick(long n), tock(long n);
void look(char *);
#ifdef OTHER
Pair pong(long n, long k) { return ping(n, k + 1); }
int tock(long n) { return tick(n); }
void look(char *p) { p[0] = 1; }
#else
volatile long depth = 3000000;
Pair ping(long n, long k) { if (!n) return {k, 1}; return pong(n - 1, k); }
__attribute__((cold)) static int report(long n) {
  char buffer[16];
  for (int i = 0; i < 3; i++) { look(buffer); look(buffer + n % 7); look(buffer + n % 5); look(buffer + n % 3); }
  return buffer[0];
}
int tick(long n) { if (n % 1024 == 0 && !report(n)) return 2; if (!n) return 1; return tock(n - 1); }
int main() { return ping(depth, 0).a == depth && tick(depth) == 1 ? 0 : 1; }
#endif
