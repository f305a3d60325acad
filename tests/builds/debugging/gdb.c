// RUN: weir-cc -O2 -g %s -o %t
// RUN: gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'break observe' -ex run -ex 'continue 2' -ex backtrace \
// RUN:   -ex up -ex 'info args' -ex 'info locals' -ex up -ex 'info locals' %t | FileCheck %s

int table[8];
__attribute__((weak)) void observe(int value) {}
__attribute__((weak)) int opaque(int value) { return value; }
__attribute__((weak)) int *fill(int *value) {
  *value = 77;
  return table;
}

// CHECK: #0 {{.*}}observe (value={{.*}}-12)
// CHECK-NEXT: #1 {{.*}}visit ({{.*}}) at {{.*}}gdb.c:[[@LINE+14]]
// CHECK-NEXT: #2 {{.*}}main () at {{.*}}gdb.c:[[@LINE+30]]
// CHECK-DAG: {{^}}x = -6
// CHECK-DAG: {{^}}times = 2
// No code computes these, so the debugger does.
// CHECK-DAG: {{^}}difference = -8
// CHECK-DAG: {{^}}half = -3
// CHECK-DAG: {{^}}is_less = 1
// CHECK-DAG: {{^}}element = {{.*}} <table+8>
// CHECK-DAG: {{^}}wide = -6
// CHECK-DAG: {{^}}low = 250
static int visit(int *cells, int x, int times) {
  int difference = x - times, half = x >> 1, is_less = x < times, *element = cells + times;
  long wide = x, low = (unsigned char)x;
  observe(x * times);
  return opaque(x) + times;
}

// CHECK: #2 {{.*}}main ()
// CHECK-DAG: {{^}}round = 2
// CHECK-DAG: {{^}}total = -11
// CHECK-DAG: {{^}}in_memory = 77
// CHECK-DAG: {{^}}range = {first = -6, count = 5}
int main(void) {
  int in_memory, total = 0, *cells = fill(&in_memory);
  struct {
    int first, count;
  } range = {opaque(-6), opaque(5)};

  // The loop is rotated, and its counter is widened.
  for (int round = 0; round < range.count; round++)
    total += cells[round] = visit(cells, range.first, round);
  return total + in_memory + opaque(range.count);
}
