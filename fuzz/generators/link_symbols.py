"""Families of tests in which another file reaches, replaces or runs before what this one defines."""

from ..parts import part
from .c_memory import braces
from .link_test import HOME, LinkTest

# Other allocations may be optimized away, so a test looks only at what one call changes.
REPLACED_OPERATORS = """\
u32 requested, releases, mark, mark_at_release;
void *operator new(size_t size) { requested = size; return malloc(size); }
void *operator new[](size_t size) { return operator new(size); }
void operator delete(void *block) noexcept { releases++; mark_at_release = mark; free(block); }
void operator delete(void *block, size_t) noexcept { operator delete(block); }
void operator delete[](void *block) noexcept { operator delete(block); }
void operator delete[](void *block, size_t) noexcept { operator delete(block); }"""


def aliases(test: LinkTest) -> str:
    """A variable with several names. Another file knows only one, as it would take two for different variables."""
    kind, (shape, element) = test.pick("u8", "u32", "u32", "u64"), test.rng.choice([("", ""), ("", ""), ("[4]", "[1]")])
    others = [f"other@_{i}" for i in range(test.rng.randint(1, 2))]
    names = [name + element for name in ("own@", *others, *others)]
    test.define(HOME, f'{test.pick("static ", "static ", "")}{kind} own@{shape} __asm__("own@") = {{1}};')
    for name in others:
        test.define(HOME, f'extern {kind} {name}{shape} __attribute__(({test.pick("", "", "", "weak, ")}'
                          'alias("own@")));')

    def accessor(unit: int, name: str, place: str, writes: bool) -> str:
        test.function(unit, f"u32 {name}(u32 v)", f"{place} += v;" * writes, f"return {place} + v;")
        return test.use(f"{name}({test.argument()})")

    write_share = test.rng.choice([0, 0, 0.4])
    steps = [accessor(HOME, f"access@_{i}", test.pick(*names), test.chance(write_share))
             for i in range(test.rng.randint(1, 3))]
    if test.chance(0.7):
        test.define(HOME, f"{kind} *{test.pick('volatile ', '')}handle@ = &{test.pick(names[0], *names)};")
        steps.append(f"*handle@ += {test.argument()};")
    if test.chance(0.4):
        unit = test.other_unit()
        test.define(unit, f"extern {kind} {others[0]}{shape};")
        steps.append(accessor(unit, "remote@", names[1], writes=True))
    steps += [f"{test.pick(*names)} = {test.argument()};"] * test.chance(write_share)
    return test.mixed(steps + [test.use(test.pick(*names)) for _ in range(test.rng.randrange(3))])


def overrides(test: LinkTest) -> str:
    """Weak definitions that look harmless, and the ones that may take their place."""
    head, harmless = "u32 hook@(u32 v, u32 *at)", test.pick("return 1;", "return v;", "return *at + v;")
    test.declare("extern u32 setting@, calls@;")
    test.define(test.any_unit(), "u32 calls@;")
    test.define(HOME, f"__attribute__((weak)) u32 setting@ = {test.body.constant()};")
    if test.chance(0.5):
        test.define(HOME, f"__attribute__((weak)) {head} {{ {harmless} }}")
    else:
        usual = "static u32 usual@(u32 v, u32 *at)"
        test.define(HOME, f'{usual} __asm__("usual@");\n{usual} {{ {harmless} }}\n'
                          f'{head} __attribute__((weak, alias("usual@")));')
    if test.chance(0.8):
        effects = test.rng.sample(["calls@++;", "*at += v;", "observe(v);", "setting@ ^= v;", "may_throw(v);"], 2)
        test.define(test.other_unit(), f"{head} {braces(*map(part, effects), 'return v * 3;')}")
    if test.chance(0.6):
        test.define(test.other_unit(), "u32 setting@ = 77;")
    calls = [test.use(f"hook@({test.argument()}, &{test.body.word()})") for _ in range(test.rng.randint(1, 3))]
    return test.mixed([*calls, test.use("setting@"), test.use("calls@"), f"calls@ = {test.argument()};"])


def constructors(test: LinkTest) -> str:
    """Constructors in several files that share variables. No two have one priority, so their order is fixed."""
    names = [f"state@_{i}" for i in range(test.rng.randint(1, 3))]
    for name in names:
        kind = test.pick("u8", "u32", "u64")
        test.declare(f"extern {kind} {name};")
        test.define(test.rng.choice([HOME, test.any_unit()]), f"{kind} {name}{test.pick('', ' = 9')};")

    def step() -> str:
        value = test.pick(*[str(test.rng.randrange(100))] * 3, f"{test.pick(*names)} * 3 + 1")
        return part(test.pick(*[f"{test.pick(*names)} = {value};"] * 4, "hide_address(0);"))

    for priority in test.rng.sample([101, 102, 200, 1000, 65534, 65535], test.rng.randint(2, 4)):
        name, steps = f"start@_{priority}", braces(*(step() for _ in range(test.rng.randint(1, 4))))
        if test.body.is_cxx and test.chance(0.5):
            text = f"static struct {name} {{ {name}() {steps} }} {name}_ __attribute__((init_priority({priority})));"
        else:
            text = f"__attribute__((constructor({priority}))) static void {name}(void) {steps}"
        test.define(test.any_unit(), text)
    return test.mixed([test.use(name) for name in names])


def replaced_operators(test: LinkTest) -> str:
    """What `REPLACED_OPERATORS` do. Each object escapes, so its `new` and `delete` stay.

    LLVM takes a new-expression to touch no variable, so only a plain call of `operator new` is watched.
    """
    test.declare("extern u32 requested, releases, mark, mark_at_release;")
    kind, count = test.pick("u8", "u32", "u64", "S"), test.rng.choice([1, 3, 100])

    def life() -> str:
        start, end = test.rng.choice([(f"new {kind}()", "delete object;"), (f"new {kind}[{count}]", "delete[] object;"),
                                      (f"operator new({count} * sizeof({kind}))", "operator delete(object);")])
        before, after = test.rng.choice([
            ("u32 earlier = releases;", test.use("releases - earlier")), ("releases = 0;", test.use("releases")),
            (f"mark = {test.argument()};", f"mark = 0; {test.use('mark_at_release')}")])
        return braces("requested = 0;", f"{kind} *object = ({kind} *)hide_address({start});",
                      test.use("requested") if start.startswith("operator") else "", test.body.filler(),
                      test.pick("", "if (object) ") + braces(before, end, after))

    return test.mixed([life() for _ in range(test.rng.randint(1, 3))])
