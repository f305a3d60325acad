"""Families of tests that recurse deeply, and fit their stack only if the optimizer is as careful as clang."""

from ..parts import part
from .c_memory import braces
from .link_test import HOME, LinkTest

STACK_KIB = 1024  # what an optimized program gets
# No frame is smaller than 16 bytes, so only a loop gets this deep.
LOOP_DEPTH = STACK_KIB * 1024 // 12
# Room for a frame that saves every register and spills some, but not for an array as well.
FRAME_DEPTH = STACK_KIB * 1024 // 200


def once(test: LinkTest, value: str) -> str:
    """A test is called hundreds of times, which would take too long at this depth."""
    return braces("static bool has_run;", f"if (!has_run) {{ has_run = true; {test.use(value)} }}")


def head_of(test: LinkTest, signature: str) -> str:
    return f"{test.pick('', 'static ')}{test.pick('', 'NOINLINE ')}{signature}"


def tail_calls(test: LinkTest) -> str:
    """A function that returns what it returns itself, in one register or two. Its state travels in the same type."""
    # With padding, or with two fields in one register, clang keeps the call.
    kinds = test.rng.choice([["u64"], ["u64", "u64"], ["u64", "u64"], ["const u32 *", "u64"]])
    fields = ["carried", "depth"][-len(kinds):]
    test.declare(f"struct State@ {{ {' '.join(f'{kind} {name};' for kind, name in zip(kinds, fields))} }};")
    is_pointer = "*" in kinds[0]

    def state(carried: str, depth: str) -> str:
        return f"(struct State@){{{', '.join([carried, depth][-len(kinds):])}}}"

    def again() -> str:
        carried = "cells + now.depth % 16" if is_pointer else f"now.carried {test.pick('* 3 + 1', '+ now.depth')}"
        return f"return descend@({state(carried, 'now.depth - 1')});"

    ends = test.pick("now.depth < 2", "!now.depth || cells[now.depth % 16] == 99")
    test.define(HOME, head_of(test, "struct State@ descend@(struct State@ now) ") + braces(
        f"if ({ends}) return now;", part(test.pick("", "observe(now.depth);")), again()))
    call = f"descend@({state('cells' if is_pointer else test.argument(), f'hide({LOOP_DEPTH})')})"
    return once(test, f"{'*' * is_pointer}{call}.{fields[0]}")


def accumulators(test: LinkTest) -> str:
    """A function that combines its own result with a term, by an operation whose order does not matter."""
    kind, operator = test.pick("u32", "u64"), test.pick(*"+++*^|&")
    # Only in C++ may clang assume that the call returns, and so move a load above it.
    loaded, base = test.body.is_cxx and test.chance(0.5), test.pick("0", "1", "7", "v")
    term = test.pick("cells[depth % 16]", "(cells[depth % 4] * 2 + v)") if loaded else test.pick(
        "depth", "(depth * v | 1)", "(v + depth * 2)", "3")
    step = f" {operator} ".join(test.rng.sample(["gather@(depth - 1, v)", term], 2))
    test.define(HOME, head_of(test, f"{kind} gather@({kind} depth, {kind} v) ") + braces(
        part("" if loaded else test.pick("", "observe(depth);")),
        test.pick(f"return depth ? {step} : {base};", f"if (!depth) return {base};\nreturn {step};")))
    return once(test, f"gather@(hide({LOOP_DEPTH}), {test.argument()})")


def buffer_beside_cycle(test: LinkTest) -> str:
    """A cycle of functions that calls, at its deepest point, one with a large frame."""
    names = [f"cycle@_{i}" for i in range(test.rng.choice([1, 2, 2, 2, 3]))]
    # Further along the cycle, clang too inlines the large frame.
    size, caller = test.rng.choice([1000, 4000, 30000]), names[min(1, len(names) - 1)]
    test.define(HOME, f"static u32 roomy@(u32 v) {{ u32 buffer[{size}]; buffer[0] = v; touch(buffer); "
                      "return buffer[0]; }")
    heads = [f"{'static ' * (i > 0)}u32 {name}(u32 depth)" for i, name in enumerate(names)]
    test.define(HOME, "\n".join(f"{head};" for head in heads))
    for name, head, following in zip(names, heads, names[1:] + names[:1]):
        end = f"if (!hide(depth)) return {'roomy@(depth)' if name == caller else '1'};"
        has_end = name == caller or len(names) > 2
        test.define(HOME, f"{head} " + braces(end * has_end, f"return hide({following}(depth - {int(has_end)}) + 1);"))
    return once(test, f"{names[0]}(hide({FRAME_DEPTH // len(names)}))")


def heap_in_recursion(test: LinkTest) -> str:
    """Each activation holds a block of the heap, which would not fit on the stack."""
    size = test.rng.choice([200, 256, 256, 1024])
    start, end = test.rng.choice([(f"(u8 *)malloc({size})", "free(own);"), (f"(u8 *)calloc({size}, 1)", "free(own);"),
                                  *[(f"new u8[{size}]", "delete[] own;")] * test.body.is_cxx])
    callee = test.pick("hold@", "hold@", "relay@")
    test.declare("u32 hold@(u32 depth);")
    test.function(test.any_unit(), "u32 relay@(u32 depth)", "return hold@(depth) + 1;")
    test.function(HOME, "u32 hold@(u32 depth)", "if (!depth) return 0;", f"u8 *own = {start};",
                  test.pick(f"memset(own, depth, {size});", f"for (u32 k = 0; k < {size}; k++) own[k] = k * depth;"),
                  f"own[depth % {size}] = 1;", f"u32 result = {callee}(depth - 1);",
                  f"result = result * 3 + own[result % {size}];", end, "return result;")
    return once(test, f"hold@(hide({FRAME_DEPTH}))")
