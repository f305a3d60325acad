"""Print C programs whose shape makes optimizers go quadratic or overflow the stack.

    python3 -m bench.shapes NAME N    print shape NAME at size N
    python3 -m bench.shapes --list    list the shapes

Every program has size linear in N, is free of undefined behaviour (unsigned
arithmetic only), terminates in time linear in N and prints one checksum.
Inputs come from a volatile, and `observe` is weak, so nothing folds away.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator

Lines = Iterator[str]
Shape = Callable[[int], Lines]

SHAPES: dict[str, Shape] = {}

PROLOGUE = """\
#include <stdio.h>

static volatile unsigned seed = 12345u;
unsigned trace;

__attribute__((weak, noinline)) unsigned observe(unsigned v) {
  trace = trace * 31u + v;
  return v;
}
"""

EPILOGUE = """
int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 64; i++)
    sum = sum * 33u + run(seed + i * 2654435761u);
  printf("%u\\n", sum ^ trace);
  return 0;
}
"""

RUN = "__attribute__((noinline)) unsigned run(unsigned x) {"


def shape(function: Shape) -> Shape:
    """Register a generator of `unsigned run(unsigned x)` under its dashed name."""
    SHAPES[function.__name__.replace("_", "-")] = function
    return function


def scramble(i: int) -> int:
    """Return a 32-bit hash of i that is the same on every Python version."""
    h = (i + 1) * 0x9E3779B1 & 0xFFFFFFFF
    h = (h ^ h >> 15) * 0x85EBCA6B & 0xFFFFFFFF
    return h ^ h >> 13


def odd(i: int) -> str:
    """Return an odd unsigned literal, so that multiplying by it loses no bits."""
    return f"{scramble(i) | 1}u"


@shape
def straight_line(n: int) -> Lines:
    """One block with a dependence chain N deep through values and memory."""
    yield "unsigned cells[16];"
    yield RUN
    for i in range(n):
        yield f"  x = (x ^ x >> 7) * {odd(i)} + cells[{i * 7 % 16}];"
        yield f"  cells[{i % 16}] = x;"
    yield "  return x;"
    yield "}"


@shape
def diamonds(n: int) -> Lines:
    """N if/else diamonds in sequence: 2^N paths, and merges that feed merges."""
    yield RUN
    yield "  unsigned y = 1;"
    for i in range(n):
        yield f"  if (x >> {i % 29} & 1) {{ x = x * {odd(i)} + y; y = observe(y + 1); }}"
        yield f"  else {{ y ^= x; x += {odd(n + i)}; }}"
    yield "  return x + y;"
    yield "}"


@shape
def early_returns(n: int) -> Lines:
    """N guarded returns, which restructure into branches nested N deep."""
    yield RUN
    for i in range(n):
        yield f"  x = observe(x * {odd(i)} + 1u);"
        yield f"  if ((x >> 8) % {n + 1}u == {i}u) return x + {i}u;"
    yield "  return x;"
    yield "}"


@shape
def else_if(n: int) -> Lines:
    """An N-arm else-if chain on one value: deep nesting, N facts, one wide merge."""
    # Spelled with gotos: a literal chain is N deep for the C parser too.
    yield RUN
    yield f"  unsigned key = (x >> 4) % {3 * n + 3}u, r;"
    for i in range(n):
        yield f"  if (key < {3 * i + 2}u) {{ r = observe(x ^ {odd(i)}) + {i}u; goto done; }}"
    yield "  r = x;"
    yield "done:"
    yield "  return r + key;"
    yield "}"


@shape
def cleanup_ladder(n: int) -> Lines:
    """N acquisitions whose failures jump into a fall-through ladder of releases."""
    yield RUN
    for i in range(n):
        yield f"  unsigned r{i};"
    for i in range(n):
        yield f"  r{i} = x = observe(x * {odd(i)} + 1u);"
        yield f"  if ((x >> 8) % {n + 1}u == 0) goto undo{i};"
    yield "  x = ~x;"
    for i in reversed(range(n)):
        yield f"undo{i}: x = x * 3u + observe(r{i});"
    yield "  return x;"
    yield "}"


@shape
def interpreter(n: int) -> Lines:
    """A loop round an N-case switch with N/4 variables live through every case."""
    live = max(2, n // 4)
    yield RUN
    for v in range(live):
        yield f"  unsigned v{v} = x + {odd(v)};"
    yield f"  for (unsigned step = 0; step < {2 * n}u; step++) {{"
    yield "    x = x * 1664525u + 1013904223u;"
    yield f"    switch ((x >> 8) % {n}u) {{"
    for i in range(n):
        a, b = i % live, scramble(i) % live
        yield f"    case {i}: v{a} = v{a} * {odd(i)} + (v{b} >> 3); break;"
    yield "    }"
    yield "  }"
    for v in range(live):
        yield f"  x = x * 31u + v{v};"
    yield "  return x;"
    yield "}"


@shape
def many_locals(n: int) -> Lines:
    """N stack slots live across N branches and calls; every fourth one escapes."""
    yield "__attribute__((weak, noinline)) void bump(unsigned *p) { *p += 7u; }"
    yield RUN
    for i in range(n):
        yield f"  unsigned v{i} = x ^ {odd(i)};"
    for i in range(n):
        action = f"bump(&v{i})" if i % 4 == 0 else f"v{i} += observe(x)"
        yield f"  if (v{scramble(i) % n} >> {i % 29} & 1) {action};"
    for i in range(n):
        yield f"  x = x * 31u + v{i};"
    yield "  return x;"
    yield "}"


@shape
def many_globals(n: int) -> Lines:
    """N globals, N opaque calls, and stores through a pointer that may reach any of them."""
    for i in range(n):
        yield f"{'static ' if i % 2 else ''}unsigned g{i} = {odd(i)};"
    yield "static unsigned *const table[] = {"
    for i in range(n):
        yield f"  &g{i},"
    yield "};"
    yield RUN
    for i in range(n):
        yield f"  g{i} += x; x = observe(x * 5u + g{scramble(i) % n});"
        if i % 8 == 0:
            yield f"  if (x & 16) *table[(x >> 8) % {n}u] ^= x;"
    yield "  return x;"
    yield "}"


@shape
def loop_nest(n: int) -> Lines:
    """Loops nested N deep, each with its own counter; shared fuel bounds the run."""
    yield RUN
    yield "  unsigned fuel = 8u + x % 8u;"
    for i in range(n):
        yield f"  unsigned c{i};"
    for i in range(n):
        yield f"  c{i} = 0;"
        yield f"head{i}: x = x * {odd(i)} + c{i};"
    yield "  x = observe(x);"
    for i in reversed(range(n)):
        yield f"  if (++c{i} < 3u && (x >> 8) % {n + 1}u < 4u && fuel) {{ fuel--; goto head{i}; }}"
        yield f"  x = (x ^ x >> 9) * 5u + c{i};"
    yield "  return x;"
    yield "}"


@shape
def irreducible_mesh(n: int) -> Lines:
    """One cycle of N blocks with many entries and arbitrary cross edges."""
    yield RUN
    yield f"  unsigned y = 1, fuel = {4 * n}u;"
    entries = range(0, n, min(4, max(1, n // 2)))
    yield f"  switch ((x >> 8) % {len(entries)}u) {{"
    for case, target in enumerate(entries):
        yield f"  case {case}: goto b{target};"
    yield "  }"
    for i in range(n):
        yield f"b{i}: x = x * {odd(i)} + y; y += x >> 11;"
        yield "  if (--fuel == 0) goto done;"
        yield f"  if (x >> 16 & 1) goto b{scramble(i) % n};"
        yield f"  goto b{(i + 1) % n};"
    yield "done:"
    yield "  return x + y;"
    yield "}"


@shape
def call_chain(n: int) -> Lines:
    """N internal functions, each calling the next and passing a pointer down."""
    yield "static unsigned f0(unsigned x, unsigned *p) { return *p += observe(x); }"
    for i in range(1, n + 1):
        yield f"static unsigned f{i}(unsigned x, unsigned *p) {{"
        yield f"  *p ^= x; return f{i - 1}(x * {odd(i)} + 1u, p) * 3u + x;"
        yield "}"
    yield RUN
    yield "  unsigned slot = 1;"
    yield f"  x = f{n}(x, &slot);"
    yield "  return x + slot;"
    yield "}"


@shape
def if_nest(n: int) -> Lines:
    """Branches nested N deep, each with something to do on the way out."""
    yield RUN
    for i in range(n):
        yield f"  if ((x = x * {odd(i)} + 1u) % {n + 1}u == 0) goto out{i};"
    yield "  x = observe(x);"
    for i in reversed(range(n)):
        yield f"  x ^= x >> {1 + i % 13};"
        yield f"out{i}: x += {odd(i)};"
    yield "  return x;"
    yield "}"


@shape
def loop_row(n: int) -> Lines:
    """N small loops in a row: to unroll, to unswitch, to hoist from and to turn into fills."""
    yield "unsigned cells[32], total;"
    yield RUN
    yield "  unsigned count = x % 9u, flag = x & 64u;"
    for i in range(n):
        yield (f"  for (int i = 0; i < 3; i++) x = x * {odd(i)} + i;",
               "  for (int i = 0; i < (int)count; i++) cells[i + 8] = 0;",
               f"  for (int i = 0; i < (int)count; i++) if (flag) cells[i] += x; else cells[i + 9] ^= {odd(i)};",
               "  for (int i = 0; i < (int)count; i++) total += cells[i + 4] * (count + flag);")[i % 4]
    yield "  return x + total;"
    yield "}"


@shape
def many_arrays(n: int) -> Lines:
    """N local structs, each a copy of the one before, of which every fourth escapes."""
    yield "struct Block { unsigned word[6]; };"
    yield "__attribute__((weak)) void stir(struct Block *b) { b->word[b->word[0] % 6u] += 7u; }"
    yield RUN
    yield "  struct Block b0 = {{x, 1, 2}};"
    for i in range(1, n):
        yield f"  struct Block b{i} = b{i - 1}; b{i}.word[{i % 6}] += x;" + f" stir(&b{i});" * (i % 4 == 0)
    yield f"  return b{n - 1}.word[0] + b{n - 1}.word[3];"
    yield "}"


@shape
def small_functions(n: int) -> Lines:
    """10 N small functions, many of them alike, that a table keeps alive."""
    yield "static unsigned mix(unsigned x, unsigned k) { return (x ^ x >> 7) * k; }"
    for i in range(10 * n):
        yield f"static unsigned f{i}(unsigned x) {{ return observe(mix(x, {odd(i % n)})) + observe(x + {i % 3}u); }}"
    yield f"static unsigned (*const table[])(unsigned) = {{{', '.join(f'f{i}' for i in range(10 * n))}}};"
    yield RUN
    yield f"  return table[x % {10 * n}u](x);"
    yield "}"


@shape
def recursion_ring(n: int) -> Lines:
    """One recursion group of N functions, each of which calls two others."""
    for i in range(n):
        yield f"static unsigned f{i}(unsigned x, unsigned depth);"
    for i in range(n):
        yield f"static unsigned f{i}(unsigned x, unsigned depth) {{"
        yield "  if (depth == 0) return x;"
        yield f"  if (x & 256u) return f{scramble(i) % n}(x * {odd(i)} + 1u, depth - 1);"
        yield f"  return f{(i + 1) % n}(observe(x) + 3u, depth - 1) ^ x;"
        yield "}"
    yield RUN
    yield "  return f0(x, 20);"
    yield "}"


@shape
def huge_initializers(n: int) -> Lines:
    """Tables of 100 N numbers and of 10 N records with pointers, and N reads of each."""
    yield f"static unsigned numbers[] = {{{', '.join(str(scramble(i) % 999) for i in range(100 * n))}}};"
    yield "static const struct { const unsigned *at; const char *name; } records[] = {"
    for i in range(10 * n):
        yield f'  {{numbers + {scramble(i) % (100 * n)}, "name{i}"}},'
    yield "};"
    yield RUN
    for i in range(n):
        yield f"  x = x * 5u + numbers[x % {100 * n}u] + *records[x % {10 * n}u].at + records[{10 * i}].name[4];"
    yield "  return x;"
    yield "}"


def program(name: str, n: int) -> str:
    """Return the whole C program for one shape."""
    body = "\n".join(SHAPES[name](n))
    return f"/* shapes.py {name} {n} */\n{PROLOGUE}\n{body}\n{EPILOGUE}"


def main() -> int:
    """Run the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--list", action="store_true", help="list the shapes, one per line")
    parser.add_argument("name", nargs="?", choices=SHAPES, metavar="NAME", help="a shape")
    parser.add_argument("n", nargs="?", type=int, metavar="N", help="its size, at least 1")
    args = parser.parse_args()
    if args.list:
        print("\n".join(SHAPES))
    elif args.name is None or args.n is None or args.n < 1:
        parser.error("give NAME and a positive N, or --list")
    else:
        sys.stdout.write(program(args.name, args.n))
    return 0


if __name__ == "__main__":
    sys.exit(main())
