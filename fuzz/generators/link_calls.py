"""Families of tests about what is known of a function, and about functions that are nearly equal."""

from ..parts import part
from .c_memory import braces
from .link_test import HOME, LinkTest


def lent_pointers(test: LinkTest) -> str:
    """A `noescape` parameter, which its function may publish as long as it takes it back."""
    kind, size = test.pick("u8", "u32", "u32", "u64"), test.rng.choice([2, 2, 4])
    test.declare(f"extern {kind} *lent@;")
    test.define(test.any_unit(), f"{kind} *lent@;")
    test.function(test.any_unit(), "void borrow@(u32 v)",
                  test.pick("*lent@ += v + 1;", "*lent@ = v;", "observe(*lent@);"))
    test.define(HOME, f"static {test.pick('', '', 'NOINLINE ')}void lend@(__attribute__((noescape)) {kind} *at, u32 v) "
                + braces("lent@ = at;", part(test.pick("", "*at ^= 1;")), "borrow@(v);", "lent@ = 0;"))
    places = ["single", *(f"several[{i}]" for i in range(size))]

    def address() -> str:
        first, second = test.rng.sample(places, 2)
        return test.pick(f"&{first}", f"several + {test.argument()} % {size}",
                         *[f"{test.body.condition()} ? &{first} : &{second}"] * 2)

    calls = [f"lend@({address()}, {test.argument()});" for _ in range(test.rng.randint(1, 2))]
    return braces(f"{kind} single, several[{size}];", *(f"{place} = {test.body.value(0)};" for place in places),
                  test.mixed(calls), *map(test.use, places))


def table_recursion(test: LinkTest) -> str:
    """Functions that reach themselves only through pointers, and share a variable with their other activations."""
    names = [f"visit@_{i}" for i in range(test.rng.choice([1, 1, 2, 3]))]
    linkage = test.pick("", "", "static ")
    heads = [f"{linkage}{test.pick('', 'NOINLINE ', 'NOINLINE ')}u32 {name}(u32 depth)" for name in names]
    test.define(HOME, "\n".join([
        *(f"{head};" for head in heads), f"static {test.pick('u32', 'u64', 'u8')} latest@;",
        f"static u32 (*{test.pick('const ', 'const ', '')}visitors@[])(u32) = {{{', '.join(names)}}};"]))
    for head in heads:
        index = test.pick(*[str(test.rng.randrange(len(names)))] * 3, f"depth % {len(names)}")
        call = test.pick("", "", "result = ") + f"visitors@[{index}](depth - 1);"
        test.define(HOME, f"{head} " + braces(
            "u32 result = 0;", part(f"latest@ = {test.pick('depth', 'depth * 3 + 1', 'latest@ + depth')};"),
            f"if (depth) {call}", "return result * 5 + latest@;"))
    return test.mixed([test.use(f"{test.pick(*names)}({test.argument()} & 3)") for _ in range(test.rng.randint(1, 2))])


def described_allocator(test: LinkTest) -> str:
    """Attributes that name parameters by position, among parameters that can be dropped or passed by value."""
    given = {"u64 size": f"8 + hide({test.argument()}) % 9", "u64 alignment": test.pick("16", "hide(64)"),
             "u32 unused": test.argument(), "u32 *ignored": test.pick("&gap", "p"), "const u32 *gap": "&gap",
             "u64 each": test.pick("2", "hide(3)")}
    parameters = ["u64 size", *test.rng.sample(list(given)[1:], test.rng.randint(1, 4))]
    test.rng.shuffle(parameters)
    position = {parameter: str(i) for i, parameter in enumerate(parameters, 1)}
    attributes = [f"alloc_size({', '.join(position[each] for each in ('u64 size', 'u64 each') if each in position)})"]
    attributes += [f"{name}({position[each]})" for name, each in
                   (("alloc_align", "u64 alignment"), ("nonnull", "const u32 *gap")) if each in position]
    offset = " + ".join(term for each, term in (("const u32 *gap", "*gap % 4"), ("u64 each", "each"),
                                                ("u64 size", "size")) if each in position)
    test.define(HOME, "static u8 arena@[4096] __attribute__((aligned(64)));")
    test.define(HOME, f"{test.pick('static ', 'static ', '')}NOINLINE __attribute__(({', '.join(attributes)})) "
                      f"void *take@({', '.join(parameters)}) {{ return arena@ + ({offset}) * 64; }}")

    def use() -> str:
        return braces(f"u32 gap = {test.argument()};",
                      f"u8 *taken = (u8 *)take@({', '.join(given[each] for each in parameters)});",
                      f"memset(taken, {test.argument()}, 8);", test.use(f"taken[{test.body.index()}]"),
                      test.use("__builtin_dynamic_object_size(taken, 0) >= 8"))

    return test.mixed([use() for _ in range(test.rng.randint(1, 3))])


def siblings(test: LinkTest, shared: str) -> str:
    """Functions with the same middle, for outlining and merging. It may use `v` and change `result`."""
    def own() -> str:
        return part(test.pick("", f"cells[{test.rng.randrange(16)}] {test.pick(*'+^*')}= v;", "observe(v);",
                              f"result {test.pick(*'+^*-')}= {test.pick('v', test.body.constant())};"))

    names = [f"sibling@_{i}" for i in range(test.rng.randint(3, 6))]
    for name in names:
        test.define(HOME, f"{test.pick('', 'static ')}NOINLINE u32 {name}(u32 v) "
                    + braces("u32 result = 1;", own(), shared.replace("OPERATOR", test.pick(*"+-*")), own(),
                             "return result;"))
    return test.mixed([test.use(f"{name}({test.argument()})") for name in names])


def typed_handlers(test: LinkTest) -> str:
    """Each function numbers the types that it catches in its own way."""
    test.declare("struct Base@ { u32 v; }; struct Derived@ : Base@ {}; struct Stranger@ {};")
    thrown = test.rng.sample(["Base@{v}", "Derived@{}", "Stranger@{}", "v", "(u64)v"], 3)
    test.function(test.any_unit(), "void raise@(u32 v)",
                  *(part(f"if (v % 4 == {i}) throw {value};") for i, value in enumerate(thrown)))
    test.function(test.any_unit(), "void log@(u32 v) noexcept", "observe(v);")

    def handler() -> str:
        steps = [f"log@({test.rng.randrange(99)});" for _ in range(test.rng.randint(1, 3))]
        return braces(*map(part, steps), part(test.pick("", "", f"result = {test.rng.randrange(99)};")))

    caught = test.rng.sample(["Base@ &", "Derived@ &", "Stranger@", "u32", "u64"], test.rng.randint(1, 3))
    handlers = "".join(part(f" catch ({kind}) {handler()}") for kind in caught)
    return siblings(test, f"try {{ raise@(v); }}{handlers} catch (...) {handler()}")


def shared_arithmetic(test: LinkTest) -> str:
    """A computation in a type that the target may have no way to pass. All its values are small, and so exact."""
    kind = test.pick("float", "double", "double", "long double", "__int128")
    term = test.pick("cells[k] % 8", "(u8)hide(k)", "(cells[k] & 3) * (cells[k + 1] & 3)")
    calls = [part(f"observe({test.rng.randrange(9)});") for _ in range(test.rng.randrange(4))]
    return siblings(test, braces(
        *calls, f"{kind} total = {test.rng.randrange(3)};",
        f"for (u32 k = 0; k < cells[3] % 7; k++) total = total * {test.pick(*'23')} + ({kind})(i32)({term});",
        "result = (i32)(total OPERATOR (u8)v);"))
