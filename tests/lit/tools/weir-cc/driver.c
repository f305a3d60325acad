// The same object as the plugin gives.
// RUN: rm -rf %t && mkdir -p %t/scratch && cd %t
// RUN: clang -O2 -g -fpass-plugin=%plugin -c %s -o plugin.o
// RUN: weir-cc -O2 -g -c %s -o driver.o && cmp plugin.o driver.o
// RUN: weir-cc -O2 -Xclang -fdebug-pass-manager -c %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=RUNS
// RUNS: Running pass: weir

// Linking, preprocessing and assembling do not use the plugin, and do not warn of that.
// RUN: weir-cc -Werror driver.o -o program 2>&1 | count 0
// RUN: %t/program | FileCheck %s
// RUN: weir-cc -Werror -E %s -o source.i 2>&1 | count 0
// RUN: weir-cc -O2 -S source.i && weir-cc -Werror -c source.s 2>&1 | count 0
// CHECK: 3628800

// It finds its plugin through a link, and leaves no temporary file.
// RUN: sh -c 'ln -s "$(command -v weir-cc)" cc'
// RUN: env TMPDIR=%t/scratch %t/cc -Os -x c - -o linked < %s && %t/linked | FileCheck %s
// RUN: ls -A scratch | count 0

// Diagnostics and the status are clang's.
// RUN: not weir-cc -O2 -DBROKEN -c %s 2>&1 | FileCheck %s --check-prefix=BROKEN
// BROKEN: driver.c:{{[0-9]+}}:2: error: on purpose
// RUN: not weir-cc 2>&1 | FileCheck %s --check-prefix=NOTHING
// NOTHING: error: no input files

// RUN: sh -c 'cc=$(command -v weir-cc); PATH=%t/scratch "$cc" 2>&1; echo "status $?"' | FileCheck %s --check-prefix=ABSENT
// ABSENT: weir-cc: error: cannot run clang-22: {{.*}}; install the package clang-22
// ABSENT-NEXT: status 127

#include <stdio.h>

#ifdef BROKEN
#error on purpose
#endif

static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

int main(void) { printf("%d\n", factorial(10)); }
