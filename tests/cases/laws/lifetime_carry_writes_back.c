// Writing a value back to a slot after its lifetime hits the array that now has its place.
volatile int three = 3, no = 0, hundred = 100;
__attribute__((noinline)) int f(int k, int use_scratch, int n) {
  int *p, r;
  { int a[64]; for (int i = 0; i < 64; i++) a[i] = i * n; p = &a[k]; r = *p; }
  int b[64];
  for (int i = 0; i < 64; i++) b[i] = i + k;
  for (int i = 0; i < n; i++) { b[i & 63] += i; if (use_scratch == i + 1) *p += 1; }
  r += b[k];
  if (use_scratch) r += p[k];
  return r;
}
int main(void) { return f(three, no, hundred) == 300 + 6 + 3 + 67 ? 0 : 1; }
