// Any version of LLVM's run-time library will do.
// RUN: weir-cc -O2 -fopenmp -c %s -o %t.o && weir-cc %t.o -l:libomp.so.5 -o %t && %t | FileCheck %s
// RUN: weir-cc -O3 -g -fopenmp -c %s -o %t.o && weir-cc %t.o -l:libomp.so.5 -o %t && %t | FileCheck %s
// CHECK: threads 3, sum 332833500, fibonacci 610, own 0

#include <stdio.h>

static int own;
#pragma omp threadprivate(own)

static int fibonacci(int n) {
  int a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

int main(void) {
  int threads = 0, result = 0, squares[1000];
  long sum = 0;
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    own = threads++;
#pragma omp for simd
    for (int i = 0; i < 1000; i++)
      squares[i] = i * i;
#pragma omp for reduction(+ : sum) schedule(static, 7)
    for (int i = 0; i < 1000; i++)
      sum += squares[999 - i];
#pragma omp single
    result = fibonacci(15);
#pragma omp master
    own = 0;
  }
  printf("threads %d, sum %ld, fibonacci %d, own %d\n", threads, sum, result, own);
}
