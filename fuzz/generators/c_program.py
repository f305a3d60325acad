"""C and C++ programs: many independent tests, each a function with its own variables and callees."""

from collections.abc import Callable
from itertools import count
from random import Random

from ..parts import part
from .c_memory import MemoryStatements
from .c_statements import Callee, Statements, indent
from .c_values import Scope, Values

TESTS = 30

PRELUDE = """\
#include <stdlib.h>
#include <string.h>
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
#define ANY __attribute__((may_alias, aligned(1)))
typedef u16 any16 ANY; typedef u32 any32 ANY; typedef u64 any64 ANY;
typedef u32 vector __attribute__((vector_size(16))) ANY;
#define AT(type, array, offset) (*(type *)((char *)(array) + (offset)))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define TEST(n) static const struct Test test##n __attribute__((used, section("tests"))) = {n, f##n};
struct Test { u64 number; u32 (*function)(u64, u64, u32 *, u32 *); };
struct S { u32 a; u16 b; u8 c; i8 d; u64 e; u32 v[2]; u64 low : 5; i64 high : 59; };
union U { u64 q; u32 w[2]; u16 h[4]; u8 b[8]; };
#ifdef __cplusplus
void *operator new(size_t, void *) noexcept;
#define PUT(type, address, value) new (address) type(value)
extern "C" {
#else
#define PUT(type, address, value) (*(address) = (type)(value))
#endif
extern u32 cells[16], *held;
void observe(u32), touch(u32 *), touch_held(void), may_throw(u32), *hide_address(void *), *memalign(size_t, size_t);
u32 hide(u32) __attribute__((const)), peek(const u32 *) __attribute__((pure));
#ifdef __cplusplus
}
#endif
static struct S shared;
static void bump(u32 **p) { **p = **p * 3 + 1; }
static void report(u32 **p) { observe(**p); }
static u32 twice(u32 x) { return x * 2; }
static u32 noted(u32 x) { observe(x); return x + 1; }
static void restore(u32 **p) { held = *p; }
"""


def statics(rng: Random, n: int) -> tuple[str, Scope]:
    scope = Scope(arrays=["cells"] if rng.random() < 0.3 else [])
    values, lines = Values(rng, scope), []

    def wants(share: float, declaration: str) -> bool:
        if wanted := rng.random() < share:
            lines.append(part(f"{values.pick('static ', 'static ', 'static ', '')}{declaration};\n"))
        return wanted

    def items() -> str:
        return ", ".join(values.constant() for _ in range(rng.choice([1, 8, 8])))

    if wants(0.3, f"u32 array{n}[8] = {{{items()}}}"):
        scope.arrays.append(f"array{n}")
    if wants(0.25, f"{values.pick('const ', '')}u32 table{n}[8] = {{{items()}}}"):
        scope.tables.append(f"table{n}")
    if wants(0.3, f"u32 word{n} = {values.constant()}"):
        scope.words.append(f"word{n}")
    if wants(0.3, f"{values.pick(*values.types)} count{n} = {values.constant()}"):
        scope.variables.append(f"count{n}")
    if wants(0.3, f"{values.pick('int', 'u8')} mode{n} = {rng.randrange(2)}"):
        scope.flags.append(f"mode{n}")
    if wants(0.1, f"struct S record{n} = {{1, 2, 3}}"):
        scope.structs.append(f"record{n}")
    if scope.arrays and wants(0.3, f"u32 *current{n} = {scope.arrays[0]}"):
        scope.pointers[f"current{n}"] = list(scope.arrays)
        scope.arrays.append(f"current{n}")
    if rng.random() < 0.15:
        places = [*scope.variables, *scope.words, *(f"{each}[1]" for each in scope.arrays if each != "cells")]
        stores = "".join(part(f" {each} = {values.pick(values.constant(), f'{values.pick(*places)} + 1u')};")
                         for each in rng.choices(places, k=3 * bool(places)))
        lines.append(part(f"__attribute__((constructor)) static void start{n}(void) {{{stores} }}\n"))
    return "".join(lines), scope


def objects(body: Statements) -> list[str]:
    """Declares a function's variables, and brings them into its scope."""
    scope, rng, lines = body.scope, body.rng, []
    scope.arrays += rng.choice([["p"], ["p", "q"]])
    for name in "abcd"[:rng.randint(2, 4)]:
        lines.append(f"{body.pick(*body.types)} {name} = {body.pick('x', 'y', 'x', 'y', body.constant())};")
        scope.variables.append(name)
    for name in ["flag", "state"][:rng.randint(1, 2)]:
        lines.append(f"{body.pick('int', 'u8', 'bool')} {name} = {body.pick('0', '0', '1', 'x & 1')};")
        scope.flags.append(name)
    for name in ["m", "n"][:rng.choice([0, 0, 1, 2])]:
        lines.append(f"u32 {name} = {body.value(0)};")
        scope.words.append(name)
    for name in ["left", "right"][:rng.choice([0, 0, 1, 2])]:
        lines.append(body.array_definition(name)[0])
        scope.arrays = [*(scope.arrays if body.chance(0.6) or name == "right" else []), name]
    for name in ["s", "r"][:rng.choice([0, 0, 0, 1, 2])]:
        lines.append(f"struct S {name} = {{{body.value(0)}, 2, 3, 4, {body.value(0)}}};")
        scope.structs.append(name)
        scope.words += [f"{name}.a", f"{name}.v[1]"]
    if body.chance(0.15):
        lines.append("union U u = {x * 0x100010001ul};")
        scope.unions.append("u")
    if body.chance(0.15):
        lines.append(f"{body.pick('const ', '')}u32 fixed[8] = {{{', '.join(body.constant() for _ in range(8))}}};")
        scope.tables.append("fixed")
    if body.chance(0.15):
        lines.append("u32 *heap = (u32 *)calloc(8, 4);")
        scope.owned.append("heap")
    return lines


def pointers(body: Statements) -> list[str]:
    scope, lines = body.scope, []
    words = [f"&{word}" for word in scope.words] * 2 + [f"{array} + {body.rng.randrange(3)}" for array in scope.arrays]

    def declare(name: str, targets: list[str]) -> None:
        lines.append(f"u32 *{name} = {body.pick(*targets)};")
        scope.pointers[name] = targets

    for name in ["one", "two"][:body.rng.choice([0, 0, 1, 2])]:
        declare(name, body.rng.choices(words, k=3) + ["one"] * (name == "two"))
        scope.words += [f"(*{name})"] * 2
    if body.chance(0.2):
        declare("view", list(scope.arrays))
        scope.arrays.append("view")
    if body.chance(0.15):
        declare("maybe", ["(u32 *)0", body.pick(*words)])
        scope.nullable.append("maybe")
    if body.holds:
        lines.append("u32 *before CLEANUP(restore) = held;")
        scope.pointers["held"] = words
    return lines


def function(body: Statements, theme: Callable[[], str] | None = None) -> str:
    """`theme` makes a block that is to be among the statements."""
    rng, own = body.rng, body.own
    body.scope.structs += ["given"] if own and own.kind == "struct" else []
    body.scope.read_only += ["x", "y"] if body.chance(0.5) else []
    lines = [f"int fuel = {rng.choice([3, 6, 12])};", "u32 sum = 0;", *objects(body), *pointers(body)]
    text = "".join(part(f"\n{line}") for line in lines)
    if theme:
        text += body.statement() if body.budget else ""
        with body.nested():
            text += part(f"\n{theme()}")
    while body.budget > 0:
        text += body.statement()
    if own and own.kind == "recursive":
        text += part(f"\n{body.call()}")
    text += "".join(part(f"\n{label}:;") for label in [*body.unplaced, "done"])
    seen = [*body.scope.variables, *body.scope.flags, *body.scope.places[-3:], body.place(), body.place()]
    text += "".join(part(f"\nsum = sum * 31 + (u32){each};") for each in seen if body.chance(0.7))
    text += "".join(part(f"\nfree({name});") for name in body.scope.owned)
    if own and own.kind == "struct":
        return "{" + indent(f"{text}\ngiven.a += sum;\nreturn given;") + "\n}"
    return "{" + indent(f"{text}\nreturn {body.pick('sum', 'sum', 'sum', '1') if own else 'sum'};") + "\n}"


def header(callee: Callee) -> str:
    result, last = {"struct": ("struct S", ", struct S given"), "recursive": ("u32", ", u32 depth"),
                    "callback": ("u32", ", u32 (*each)(u32)")}.get(callee.kind, ("u32", ""))
    restrict = "__restrict " if callee.kind == "restrict" else ""
    return f"static {result} {callee.name}(u32 x, u32 y, u32 *{restrict}p, u32 *q{last})"


def test_function(number: int, body: str) -> str:
    return part(f"u32 f{number}(u64 x, u64 y, u32 *p, u32 *q) {body}\nTEST({number})\n")


def test(rng: Random, n: int, is_cxx: bool) -> str:
    text, scope = statics(rng, n)
    kinds = rng.choice(["", "", "", "plain", "plain plain", "restrict", "struct", "recursive", "recursive recursive",
                        "plain restrict", "callback"]).split()
    callees = [Callee(f"g{n}_{i}", kind, [rng.choice([None, None, "3u"]), rng.choice([None, None, "x", "0u"]),
                                          rng.choice([None, None, *scope.arrays]), rng.choice([None, None, "p"])])
               for i, kind in enumerate(kinds)]
    for callee in callees:
        text += part(f"{header(callee)}{rng.choice(['', ' __attribute__((noinline))'])};\n")
    for i, callee in enumerate(callees):
        reached = callees if callee.kind == "recursive" else callees[:i]
        text += part(f"{header(callee)} {function(MemoryStatements(rng, scope, is_cxx, reached, callee))}\n")
    body = function(MemoryStatements(rng, scope, is_cxx, callees, None))
    # Tests that are equal but for the constants in their results.
    bodies = [body] if rng.random() < 0.85 else [
        body.replace("\n  return sum;\n}", f"\n  return (sum ^ {rng.choice('35')}) * {rng.choice('357')};\n}}")
        for _ in range(3)]
    for number, each in zip(count(n, TESTS), bodies):
        text += test_function(number, each)
    return f"\n{text}"


def program(rng: Random, is_cxx: bool) -> str:
    return PRELUDE + "".join(part(test(rng, n, is_cxx)) for n in range(TESTS))
