// Demangles every symbol of the C++ library with libiberty's recursive-descent parser.
// SOURCES: {gcc}/libiberty/cp-demangle.c {gcc}/libiberty/safe-ctype.c
// FLAGS: -I{gcc}/include -DHAVE_STDLIB_H -DHAVE_STRING_H -DHAVE_LIMITS_H -DHAVE_ALLOCA_H -DHAVE_DECL_BASENAME
#include <demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char library[1 << 22];

int main(void) {
  FILE *file = fopen("/usr/lib/x86_64-linux-gnu/libstdc++.so.6", "rb");
  if (!file) return 1;
  size_t size = fread(library, 1, sizeof library - 1, file);
  unsigned hash = 0, count = 0;
  for (int round = 0; round < 12; round++)
    for (char *name = library; name < library + size; name += strlen(name) + 1) {
      char *text = strncmp(name, "_Z", 2) ? NULL : cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI);
      count += text != NULL;
      hash = hash * 31 + (text ? strlen(text) : 0);
      free(text);
    }
  printf("%u %x\n", count, hash);
  return count == 0;
}
