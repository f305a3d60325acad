// Another file's constructor runs earlier, so this one's store cannot become an initializer.
// ALSO-WITH: FIRST
#include <unistd.h>
#ifdef FIRST
extern int mode;
__attribute__((constructor(101))) static void early(void) { mode = 2; }
#else
int mode;
__attribute__((constructor(200))) static void late(void) { mode = 1; getpid(); }
int main(void) { return mode == 1 ? 0 : 1; }
#endif
