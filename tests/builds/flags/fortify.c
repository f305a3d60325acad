// DEFINE: %{check} = %t fits | grep -x fine && not --crash %t stack 2>&1 | FileCheck %s \
// DEFINE:   && not --crash %t heap 2>&1 | FileCheck %s && not --crash %t member 2>&1 | FileCheck %s \
// DEFINE:   && not --crash %t either 2>&1 | FileCheck %s
// RUN: weir-cc -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %{check}
// RUN: weir-cc -O2 -D_FORTIFY_SOURCE=3 %s -o %t && %{check}
// RUN: not --crash %t dynamic 2>&1 | FileCheck %s
// CHECK: *** buffer overflow detected ***

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile size_t eight = 8, twenty = 20;
static char *volatile text = "twenty letters, or so";

static void copy(char *to, size_t count) { memcpy(to, text, count); }

int main(int argc, char **argv) {
  char small[8], large[16];
  struct { char rest[32], name[8]; } record;
  char *result = small;
  switch (argv[1][0]) {
  case 'f': copy(small, eight); break;
  case 's': copy(small, twenty); break;
  case 'h': copy(result = malloc(8), twenty); break;
  case 'm': strcpy(result = record.name, text); break;
  case 'e': copy(result = argc > 2 ? small : large, twenty); break;
  case 'd': copy(result = malloc(eight), twenty); break;
  }
  puts(result[0] == 't' ? "fine" : "wrong");
}
