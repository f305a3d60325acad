// The invariants of each loop decide its check.
// AT-MOST: cursor 0 call .*@never
// AT-MOST: records 0 call .*@never
// AT-MOST: downward 0 call .*@never
// AT-MOST: reserved 0 call .*@never
// AT-MOST: widened 0 call .*@never
// AT-MOST: pointers 0 call .*@never
// AT-MOST: wrapped 0 call .*@never
// AT-MOST: insertion 0 call .*@never
// AT-MOST: quiet 0 call .*@never
#include <stdlib.h>
#include <string.h>
#define OPAQUE __attribute__((weak, noinline))
#define TESTED __attribute__((noinline))

static unsigned long trace; /* checksum of all results and opaque calls, in order */
static void mix(unsigned long v) { trace = (trace ^ v) * 1099511628211ul + 1; trace ^= trace >> 31; }
OPAQUE void never(void) { abort(); }
OPAQUE int next(void) { mix(1); return trace >> 8 & 255; }
OPAQUE void use(long v) { mix(v); }

struct record { long key, value, stamp; };
struct vector { int *data; size_t length, capacity; };
int stopped, counts[64];

TESTED long cursor(long *start, int n) {
  long *p = start;
  int length = 0;
  for (int i = 0; i < n; i++) { int c = next(); if (c < 64) continue; *p++ = c; length++; }
  if (p != start + length) never();
  return length;
}
TESTED void records(struct record *start, size_t n) {
  struct record *p = start;
  for (size_t i = 0; i < n; i++, p++) { if (p != &start[i]) never(); p->key = next(); }
}
TESTED long downward(short *end, int n) {
  long length = 0;
  short *p = end;
  while (n-- > 0) if (next() & 1) { length++; *--p = n; }
  if (p + length != end) never();
  return length;
}
TESTED int reserved(struct vector *restrict v, size_t n) {
  if (v->length > v->capacity || v->capacity - v->length < n) return -1;
  for (size_t i = 0; i < n; i++) { if (v->length >= v->capacity) never(); v->data[v->length++] = (int)i; }
  return 0;
}
TESTED void widened(const int *a, int n) {
  size_t size = n;
  for (int i = 0; i < n; i++) { if ((size_t)i >= size) never(); use(a[i]); }
}
TESTED char *pointers(char *from, char *end) {
  char *to = from;
  for (; from < end; from++) if (*from) { if (to >= end) never(); *to++ = *from; }
  return to;
}
TESTED void wrapped(int n) {
  unsigned char at = 0;
  for (int i = 0; i < n; i++)
    for (int j = next() & 3; j > 0; j--) { if (at > 11) never(); use(at); at = at == 11 ? 0 : at + 1; }
}
TESTED void insertion(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int v = a[i], hole = i;
    while (hole > 0 && a[hole - 1] > v) { a[hole] = a[hole - 1]; hole--; }
    if (hole >= n) never();
    a[hole] = v;
  }
}
TESTED void quiet(int n) {
  stopped = 0;
  for (int i = 0; i < n; i++) { counts[i] = i; if (stopped) never(); }
}

int main(void) {
  for (int n = 0; n < 9; n++) {
    long words[9]; struct record rows[9]; short halves[9]; int numbers[9] = {5, 3, 8, 1}; char text[9] = "ab\0c\0de";
    struct vector v = {numbers, 4, 9};
    mix(cursor(words, n)); records(rows, n); mix(downward(halves + 9, n)); mix(reserved(&v, n)); widened(numbers, n);
    mix(pointers(text, text + n) - text); wrapped(n); insertion(numbers, n); mix(numbers[0]); quiet(n);
  }
  return trace != 0xa454e13c2f066153ul;
}
