// DEFINE: %{calls} = weir-cc -S -emit-llvm %s -o -
// RUN: %{calls} -O2 | grep 'call void @use' | count 4
// RUN: %{calls} -O2 -fno-unroll-loops | grep 'call void @use' | count 2
// RUN: %{calls} -O3 -fno-unroll-loops | grep 'call void @use' | count 2

void use(int);

void three_times(void) {
  for (int i = 0; i < 3; i++)
    use(i);
}

void never_unrolled(void) {
#pragma nounroll
  for (int i = 0; i < 3; i++)
    use(i);
}
