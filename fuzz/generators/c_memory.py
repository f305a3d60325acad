"""C and C++ statements about what memory promises: its type, its lifetime, its alignment and its defined bytes.

Each brings its own objects, so it is defined whatever the statements around it and in it do.
"""

from collections.abc import Callable
from random import Random

from ..parts import part
from .c_statements import Callee, Statements, indent
from .c_values import Scope

SIZES = {"u8": 1, "u16": 2, "u32": 4, "u64": 8, "float": 4, "double": 8}
# How an address becomes an integer, and how it comes back. A linker can compute only some of these.
ENCODINGS = [("{}", "{}"), ("{} + 40", "{} - 40"), ("{} ^ 0x5A", "{} ^ 0x5A"), ("{} | 1", "{} & ~1ul"),
             ("~{}", "~{}"), ("-{}", "-{}"), ("{} >> 2", "{} << 2"), ("{} * 2", "{} / 2"),
             ("{} - (u64)&held", "{} + (u64)&held"), ("{} + (u64)&shared", "{} - (u64)&shared")]


def braces(*lines: str) -> str:
    return "{" + indent("".join(f"\n{line}" for line in lines if line)) + "\n}"


class MemoryStatements(Statements):
    def __init__(self, rng: Random, scope: Scope, is_cxx: bool, callees: list[Callee], own: Callee | None) -> None:
        super().__init__(rng, scope, is_cxx, callees, own)
        self.kinds: list[Callable[[], str]] = [self.retyped_cell, self.retyped_array, self.dead_scope, self.lanes,
                                               self.aligned_block, self.address_table, self.parallel_loop]
        if self.chance(0.1):
            self.compound[rng.choice(self.kinds)] = 3

    def filler(self, share: float = 0.25) -> str:
        """Sometimes a statement of any kind. It may leave the block."""
        if not self.chance(share):
            return ""
        with self.nested():
            return self.statement().replace("\n", "", 1)

    def repeated(self, *lines: str) -> str:
        """The lines as a block that runs once, or under a condition, or in a loop."""
        turn = self.fresh("turn")
        loop = f"for (u32 {turn} = {self.value(0)} & 3; {turn}--;) "
        return self.pick("", "", f"if ({self.condition()}) ", loop) + braces(*lines)

    def view(self, kind: str, name: str) -> str:
        return f"{kind} *{name} = ({kind} *){self.pick('raw', *['hide_address(raw)'] * 3)};"

    def retyped_cell(self) -> str:
        """One place on the heap that holds several types in turn. Each read follows a store of its own type."""
        kinds = self.rng.sample(list(SIZES)[1:], self.rng.randint(2, 3))

        def put(kind: str, value: str = "") -> str:
            return f"PUT({kind}, as_{kind}, {value or self.pick('0', '1', 'usual', 'usual')});"

        def read(kind: str) -> str:
            return part(f"sum = sum * 3 + (u32)*as_{kind};") if self.chance(0.7) else ""

        def step() -> str:
            first, second = self.rng.sample(kinds, 2)
            restored = [f"{first} saved = *as_{first};", put(second), read(second), put(first, "saved")]
            return part(self.repeated(put(first), self.filler(0.1), *restored * self.chance(0.3), read(first)))

        return braces(f"u32 usual = {self.value(0)} & 127;", "void *raw = calloc(1, 8);",
                      *(self.view(kind, f"as_{kind}") for kind in kinds),
                      self.repeated(*(step() for _ in range(self.rng.randint(2, 5)))),
                      part("sum += *(u8 *)raw;"), "free(raw);")

    def retyped_array(self) -> str:
        """A loop that reads each element as one type, and then writes no further than that as another."""
        new, old = sorted(self.rng.sample(list(SIZES)[1:], 2), key=lambda kind: SIZES[kind])
        count, counter = self.rng.choice([4, 9, 40]), self.pick("i32", "u32", "u64")
        loop = f"for ({counter} k = 0; k < length; k++)"
        value = self.pick("0", "0", "1", "k", "source[k]")
        return braces(
            f"void *raw = malloc({count * 8}); {new} source[{count}] = {{1, 2, 3}};", self.view(old, "early"),
            self.view(new, "late"), f"{counter} length = {self.value(0)} % {count + 1};",
            f"{loop} PUT({old}, early + k, k + 5);", self.filler(),
            f"{loop} {{ sum = sum * 3 + (u32)early[k]; {part(f'PUT({new}, late + k, {value});')} }}",
            part("if (length) sum += *(u8 *)raw;"), "free(raw);")

    def dead_scope(self) -> str:
        """A pointer outlives its array, whose place another may take. Only code that never runs goes through it."""
        def array(name: str) -> tuple[int, str]:
            size = self.rng.choice([8, 16, 64, 64])
            return size, f"u32 {name}[{size}]; for (u32 k = 0; k < {size}; k++) {name}[k] = k * {self.value(0)} + 1;"

        (gone_size, gone), (kept_size, kept) = array("gone"), array("kept")
        stray = self.pick("*stale += 1;", "*stale += 1;", "*stale = k;", "sum += *stale;")
        steps = [part(f"kept[k % {kept_size}] += k + 1;"), part(f"if (never == k + 1) {stray}"), self.filler(0.1)]
        self.rng.shuffle(steps)
        return braces(
            f"u32 *stale, never = hide(0), at = {self.value(0)} % {gone_size // 2};",
            braces(gone, f"stale = gone + {self.pick('at', 'at', '3')};", part("sum += *stale;"), self.filler(0.1)),
            kept, f"for (u32 k = 0, end = {self.value(0)} % 70; k < end; k++) {braces(*steps)}",
            f"for (u32 k = 0; k < {kept_size}; k++) sum = sum * 3 + kept[k];",
            part(f"if (never) sum += stale[{self.pick('at', 'at', '0')}];"))

    def lanes(self) -> str:
        """A vector with lanes that hold nothing. Some of its bytes are overwritten, and only defined ones are read."""
        lane, size = self.pick("u8", "u16", "u32", "u32", "u64"), self.rng.choice([16, 16, 32])
        width = SIZES[lane]
        count, share = size // width, self.rng.choice([0.3, 0.6, 1])
        order = [-1 if self.chance(share) else self.rng.randrange(count) for _ in range(count)]
        is_defined = [order[byte // width] >= 0 for byte in range(size)]
        items = ", ".join(f"({lane})({self.pick('x', 'y', 'sum')} + {k})" for k in range(count))
        lines = [f"typedef {lane} row __attribute__((vector_size({size})));", f"row whole = {{{items}}};",
                 f"row holed = __builtin_shufflevector(whole, whole, {', '.join(map(str, order))});"]
        for _ in range(self.rng.randint(2, 8)):
            kind = self.pick(lane, "u16", "u32", "u64", "u64")
            start = self.rng.randrange(0, size, SIZES[kind])
            span, address = slice(start, start + SIZES[kind]), f"(char *)&holed + {start}"
            if all(is_defined[span]) and self.chance(0.8):
                load = f"t = holed[{start // width}]" if kind == lane else f"memcpy(&t, {address}, sizeof t)"
                lines.append(part(f"{{ {kind} t; {load}; sum = sum * 31 + (u32)(t % 1000003); }}"))
            else:
                store = f"holed[{start // width}] = t" if kind == lane else f"memcpy({address}, &t, sizeof t)"
                lines.append(f"{{ {kind} t = ({kind})({self.value(0)} * 0x100000003ul); {store}; }}")
                is_defined[span] = [True] * SIZES[kind]
        lines += [part(f"sum = sum * 31 + (u32)holed[{k}];") for k in range(count)
                  if all(is_defined[k * width:(k + 1) * width]) and self.chance(0.5)]
        return braces(*lines)

    def aligned_block(self) -> str:
        """Memory that is aligned to more than `malloc` promises, and vectors that need it to be."""
        alignment, count = self.rng.choice([32, 32, 64]), self.rng.choice([2, 4, 8])
        size = alignment * count
        ways = [(f"row *rows = (row *){call};", "free(rows);") for call in
                (f"valloc({size})", f"aligned_alloc({alignment}, {size})", f"memalign({alignment}, {size})")]
        ways += [(f"void *raw; if (posix_memalign(&raw, {alignment}, {size})) abort(); row *rows = (row *)raw;",
                  "free(raw);"), (f"row rows[{count}];", "")]
        ways += [(f"row *rows = new row[{count}];", "delete[] rows;")] * self.is_cxx
        start, end = self.rng.choice(ways)
        return braces(
            f"typedef u32 row __attribute__((vector_size({alignment}), aligned({alignment})));", start,
            f"for (u32 k = 0; k < {count}; k++) rows[k] = (row){{1, 2, 3, 4, 5, 6, 7, 8}} * (k + {self.value(0)});",
            self.filler(), part(f"sum += ((any32 *)rows)[{self.value(0)} % {size // 4}];"),
            part(f"sum += hide((u32)(u64)rows) % {alignment};") if self.chance(0.2) else "", end)

    def address_table(self) -> str:
        """A local table of numbers that are computed from addresses."""
        encode, decode = self.rng.choice(ENCODINGS)
        count = self.rng.choice([2, 4, 5, 8, 12])
        items = ", ".join(encode.format(f"(u64)&cells[{self.rng.randrange(16)}]") for _ in range(count))
        chosen = f"(u32 *)({decode.format(f'places[{self.value(0)} % {count}]')})"
        use = self.pick(f"sum += *{chosen};", f"*{chosen} += 3;", f"sum += {chosen} == cells + 2;", f"touch({chosen});")
        return braces(f"{self.pick('', 'const ')}u64 places[{count}] = {{{items}}};", self.filler(), self.repeated(use))

    def parallel_loop(self) -> str:
        """Iterations that are declared independent, and are so because each has a block of its own."""
        words, width = self.rng.choice([4, 8]), self.pick("2", "4", "4")
        start, end = self.rng.choice([(f"(u32 *)malloc({words * 4})", "free(own);"),
                                      *[(f"new u32[{words}]", "delete[] own;")] * self.is_cxx])
        steps = [f"u32 *own = {start};", f"own[inputs[k] % {words // 2}] = inputs[k] + k;",
                 part(f"own[{words // 2} + (inputs[k] >> 8) % {words // 2}] = 0;"),
                 f"outputs[k] = own[inputs[k + 16] % {words // 2}];", end]
        return braces(
            "u32 store[48], *inputs = (u32 *)hide_address(store), *outputs = (u32 *)hide_address(store + 32);",
            f"for (u32 k = 0; k < 16; k++) inputs[k] = inputs[k + 16] = k * {self.pick(*'148')} + {self.value(0)};",
            "i32 length = hide(16);", f'_Pragma("clang loop vectorize(assume_safety) vectorize_width({width})")',
            f"for (i32 k = 0; k < length; k++) {braces(*steps)}",
            "for (u32 k = 0; k < 16; k++) sum = sum * 3 + outputs[k];")
