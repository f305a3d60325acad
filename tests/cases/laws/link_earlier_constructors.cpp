// Another file's constructor runs first, and reaches this file's static variables through functions.
// ALSO-WITH: FIRST
#include <unistd.h>
int is_ready();
void set_mode(int);
extern int seen_early;
#ifdef FIRST
int seen_early = -1;
__attribute__((constructor(101))) static void early() { seen_early = is_ready(); set_mode(2); }
#else
static int ready, mode;
int is_ready() { return ready; }
void set_mode(int m) { mode = m; }
struct Starter { Starter() { ready = 1; mode = 1; } ~Starter() { getpid(); } } starter;
int main() { return seen_early == 0 && mode == 1 && ready == 1 ? 0 : 1; }
#endif
