// RUN: weir-cc -O2 -c %s -o %t.o -fweir-save-input=%t.bc -fweir-verify-each

// A skipped function is neither changed nor inlined, and keeps no mark of that.
// RUN: %weir %t.bc --skip=twice | FileCheck %s --check-prefix=SKIP --implicit-check-not=optnone --implicit-check-not=noinline
// SKIP: define {{.*}}@twice(
// SKIP: alloca
// SKIP: define {{.*}}@f(
// SKIP-NOT: alloca
// SKIP: call i32 @twice(
// RUN: not weir-opt %t.bc --skip=absent -o /dev/null 2>&1 | grep -F "the input defines no function 'absent'"

// Whatever is left out, always_inline is honoured.
// DEFINE: %{compile} = weir-cc -O2 -S -emit-llvm %s -o -
// DEFINE: %{keeps-call} = FileCheck %s --check-prefix=CALL --implicit-check-not=@forced
// CALL: call i32 @twice(
// RUN: %{compile} | not grep 'call i32 @twice('
// RUN: %{compile} -fweir-skip=twice -fweir-skip=absent | %{keeps-call}
// RUN: %{compile} -fweir-skip=f -fweir-skip=forced | %{keeps-call}
// RUN: %{compile} -fweir-without=hoist,inline -fweir-without=motion | %{keeps-call}
// RUN: %{compile} -fweir-bisect-limit=0 | %{keeps-call}
// RUN: clang-22 -fpass-plugin=%plugin -O2 -S -emit-llvm %s -o - -mllvm -weir-skip=twice | %{keeps-call}
// RUN: opt -load-pass-plugin=%plugin -passes=weir -weir-without=inline %t.bc -S | %{keeps-call}

// RUN: not %{compile} -fweir-without=hoit 2>&1 | FileCheck %s --check-prefix=TYPO --implicit-check-not='Stack dump'
// TYPO: error: weir: unknown pass 'hoit'
// RUN: not %{compile} -fweir-witout=hoist 2>&1 | grep -F "Did you mean '--weir-without=hoist'"
// RUN: not %{compile} -fweir-bisect-limit=many 2>&1 | grep -F "'many' value invalid"

// A link has no use for the switches, and does not mind them.
// RUN: weir-cc -Werror -shared %t.o -o %t.so -fweir-without=hoist

// RUN: weir-opt %t.bc --bisect-limit=1 -o /dev/null 2>&1 | FileCheck %s --check-prefix=FIRST
// FIRST: weir: took 1 steps; the last: pass 'lift' in 'twice' began on 'twice'
// RUN: weir-opt %t.bc -o %t.all.bc && weir-opt %t.bc --bisect-limit=1000000 -o %t.limited.bc 2> %t.steps
// RUN: cmp %t.all.bc %t.limited.bc
// RUN: %{compile} -g -fweir-bisect-limit=1000000 2> %t.debug-steps > /dev/null
// RUN: diff %t.steps %t.debug-steps

int twice(int x) { return x + x; }
static inline __attribute__((always_inline)) int forced(int x) { return x - 1; }
int f(int x) { return twice(x) + forced(x); }
