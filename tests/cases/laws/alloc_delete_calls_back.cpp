// A replaced operator delete, in another file, calls this one and changes its static variables.
// ALSO-WITH: OPERATORS
#include <cstdlib>
#include <new>
void note();
extern int *watched;
#ifdef OPERATORS
int *watched;
void operator delete[](void *p) noexcept { note(); if (watched) *watched += *watched; std::free(p); }
#else
static int notes;
void note() { ++notes; }
char *volatile keep;
__attribute__((noinline)) int release(char *p, int *cell) { *cell = 3; notes = 1; delete[] p; int r = *cell + notes; *cell = 0; return r; }
int main() { int cell = 0; watched = &cell; keep = new char[8]; return release(keep, &cell) == 8 ? 0 : 1; }
#endif
