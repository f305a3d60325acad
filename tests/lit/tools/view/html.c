// The files around the page. tests/viewer tests the page itself.
// RUN: rm -rf %t && mkdir -p "%t/the pages" && cd %t

// The page changes no code, and is the same each time.
// RUN: weir-cc -O3 -c %s -o plain.o && weir-cc -O3 -c %s -o shown.o -fweir-html=first.html -fweir-save-input=raw.bc
// RUN: cmp plain.o shown.o
// RUN: weir-cc -O3 -c %s "-fweir-html=the pages" && cmp first.html "the pages/html.c.html"

// Alone, --html writes no IR.
// RUN: weir-opt raw.bc --html=second.html | count 0
// RUN: weir-opt raw.bc --html=third.html -S | grep '^define .*@sum('
// RUN: cmp second.html third.html

// RUN: not weir-opt raw.bc --html=no/page.html 2>&1 | grep -F "error: cannot write 'no/page.html'"
// RUN: not weir-cc -O2 -c %s -o failed.o -fweir-html=no/page.html 2>&1 | FileCheck %s --implicit-check-not='Stack dump'
// CHECK: error: weir: cannot write 'no/page.html'
// RUN: test ! -e failed.o
// RUN: weir-cc -O0 -c %s -fweir-html=none.html 2>&1 | grep 'warning: Weir does not run at -O0'

// A copy of the tools without the viewer's files says what it lacks, and keeps the old page.
// RUN: mkdir -p bin lib/weir && cp %plugin lib
// RUN: sh -c 'tool=$(command -v weir-opt); cp "$tool" bin; cp "$(dirname "$tool")/../lib/weir/weir-opt" lib/weir'
// RUN: not ./bin/weir-opt raw.bc --html=second.html 2>&1 | grep "error: cannot read the viewer's file"
// RUN: cmp second.html third.html

int sum(int *a, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    total += a[i] > 0 ? a[i] : 7;
  return total;
}
