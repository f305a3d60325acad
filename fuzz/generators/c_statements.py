"""C and C++ statements. Each is defined and ends whatever the others do, so any of them can be dropped."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from ..parts import part, plain
from .c_values import EDGES, Scope, Values

FUEL = "fuel-- > 0"


@dataclass
class Callee:
    name: str
    kind: str  # plain, restrict, struct, callback or recursive
    usual: list[str | None]  # for x, y, p and q: what nearly all callers pass, or None


def indent(text: str) -> str:
    return text.replace("\n", "\n  ")


class Statements(Values):
    def __init__(self, rng: Random, scope: Scope, is_cxx: bool, callees: list[Callee], own: Callee | None) -> None:
        super().__init__(rng, scope)
        self.is_cxx, self.callees, self.own = is_cxx, callees, own
        self.count, self.budget = 0, rng.choice([3, 6] if own else [5, 10, 20])
        self.labels = [f"label{i}" for i in range(rng.choice([0, 0, 0, 1, 3]))]
        self.unplaced = list(self.labels)
        self.holds = self.chance(0.1)
        self.simple = self.habits({self.assign: 6, self.observe: 3}, {
            self.set_flag: 4, self.store: 9, self.leave: 3, self.point: 4, self.transfer: 3, self.copy: 3,
            self.expose: 1, self.reallocate: 2, self.throw: 2, self.unusual: 1, self.strings: 1})
        self.simple |= {self.store: 9} if self.memory_share > 0.1 else {}
        self.simple |= {self.call: 8} if callees else {}
        self.simple |= {self.call_back: 8} if own and own.kind == "callback" else {}
        self.simple |= {self.jump: 6} if self.labels else {}
        self.compound = self.habits({self.branch: 4}, {
            self.switch: 1, self.twins: 2, self.open_loop: 3, self.index_loop: 3, self.counter_loop: 3,
            self.pointer_loop: 1, self.machine: 1, self.local_object: 2, self.clean_up: 1, self.catch: 3,
            self.stretch_loop: 2, self.repetition: 1, self.mixed_twins: 1, self.late_escape: 1})

    def habits(self, always: dict[Callable[[], str], int],
               optional: dict[Callable[[], str], int]) -> dict[Callable[[], str], int]:
        share = self.rng.choice([0.15, 0.5])
        chosen = always | {kind: weight for kind, weight in optional.items() if self.chance(share)}
        return chosen | {self.rng.choice(list(optional)): sum(chosen.values())}

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def statement(self) -> str:
        self.budget -= 1
        kinds = self.compound if self.budget > 0 and self.scope.loops < 3 and self.chance(0.4) else self.simple
        label = ""
        if self.unplaced and self.scope.takes_labels and self.chance(0.3):
            label = part(f"\n{self.unplaced.pop()}:;")
        return label + part("\n" + self.rng.choices(list(kinds), list(kinds.values()))[0]())

    def statements(self) -> str:
        return "".join(self.statement() for _ in range(self.rng.choice([1, 1, 2, 3])))

    def block(self, first: str = "", last: str = "", loops: bool = False) -> str:
        self.scope.loops += loops
        text = "".join([first and "\n" + first, self.statements(), last and "\n" + last])
        self.scope.loops -= loops
        return "{" + indent(text) + "\n}"

    def assign(self) -> str:
        target = self.pick(*self.scope.variables)
        if self.chance(0.15):
            return f"if ((i32){target} < (i32){self.name()}) {target} = (i32){target} + 1;"
        if self.chance(0.5 if self.is_terse else 0.2):
            return f"{target} = (u64){target} {self.pick(*'++-')} {self.pick('1', self.constant(), self.value(0))};"
        return f"{target} = {self.pick('', '', '(i32)')}{self.value()};"

    def store(self) -> str:
        place = self.place()
        return f"{place} = {self.pick('', '', f'(u32){place} + ')}{self.pick(self.constant(), self.value())};"

    def set_flag(self) -> str:
        return f"{self.pick(*self.scope.flags)} = {self.pick(*'0112', self.condition())};"

    def observe(self) -> str:
        seen = self.pick(self.value(1), self.condition(), self.place())
        return self.pick("observe({});", *["sum = sum * 31 + {};"] * 2, "sum += hide({});").format(seen)

    def result(self) -> str:
        return self.pick(*self.scope.structs) if self.own and self.own.kind == "struct" else self.value(1)

    def leave(self) -> str:
        ways = ["goto done;", f"return {self.result()};", *["break;", "break;", "continue;"] * self.scope.loops]
        return f"if ({self.condition()}) {self.pick('{}', '{{ ' + plain(self.set_flag()) + ' {} }}')}".format(
            self.pick(*ways))

    def jump(self) -> str:
        return f"if ({self.condition()} && {FUEL}) goto {self.pick(*self.labels)};"

    def point(self) -> str:
        if not self.scope.pointers:
            return self.store()
        pointer = self.pick(*self.scope.pointers)
        first, second = (self.pick(*self.scope.pointers[pointer]) for _ in range(2))
        return f"{pointer} = {self.pick(first, f'{self.condition()} ? {first} : {second}')};"

    def transfer(self) -> str:
        unit, size = self.rng.choice([1, 4, 4]), self.rng.choice([1, 2, 3, 4, 4, 8, 8, 12, 16, 32])
        target, source = self.array(), self.pick(self.array(), *self.scope.tables)
        to, start = (f"(char *){each} + {self.rng.randrange(0, 33 - size, unit)}" for each in (target, source))
        length = self.pick(str(size), str(size), f"{self.value(0)} % {size + 1}")
        return self.pick(
            f"memset({to}, {self.pick('0', '0', '255', self.value(0))}, {length});",
            f"memmove({to}, {start}, {length});", f"memcpy({target}, {target} + 4, {min(size, 16)});",
            f"{{ char t[32]; memcpy(t, {start}, {size}); {self.store()} memcpy({to}, t, {length}); }}",
            f"{{ u32 t[8], v[8]; memcpy(t, {source}, 32); {self.store()} memcpy(v, t, 32); {self.store()} "
            f"sum += v[{self.index()}] + t[{self.index()}]; }}",
            f"memmove({to}, {start}, {size}); sum += {target}[{self.index()}];",
            f"sum += memcmp({to}, {start}, {length}) < 0;")

    def copy(self) -> str:
        scope = self.scope
        if scope.structs and self.chance(0.7):
            a, b, c = (self.pick(*scope.structs) for _ in range(3))
            return self.pick(f"{a} = {b};", f"{a} = {self.condition()} ? {b} : {c};", f"memset(&{a}, 0, sizeof {a});",
                             f"{{ struct S t = {a}; {a} = {b}; {b} = t; }}", f"memmove({self.array()}, &{a}, 24);")
        if scope.unions:
            return f"memmove(&{self.pick(*scope.unions)}, {self.array()} + {self.index(6)}, {self.pick(*'2488')});"
        return f"AT(vector, {self.array()}, {self.index(16)}) {self.pick('=', '+=')} AT(vector, {self.array()}, 4);"

    def expose(self) -> str:
        if self.holds and self.chance(0.5):
            return f"held = {self.pick(*self.scope.pointers['held'])};"
        return self.pick(f"touch(&{self.word()});", f"sum += peek(&{self.word()});", "touch_held();",
                         f"*(u32 *)((u64)&{self.word()} + hide(0)) += 3;")

    def reallocate(self) -> str:
        if not self.scope.owned:
            return self.store()
        old = self.pick(*self.scope.owned)
        return self.pick(f"{old} = (u32 *)realloc({old}, {self.pick('32', '64', '4000')});",
                         f"{{ u32 *t = (u32 *)calloc(8, 4); t[1] = {self.value()}; t[0] = {old}[1]; free({old}); "
                         f"{old} = t; }}", f"free({old}); {old} = (u32 *)calloc(1, 32);")

    def throw(self) -> str:
        if self.is_cxx and self.chance(0.3):
            return f"if ({self.condition()}) throw {self.value(0)};"
        return f"may_throw({self.value(1)});"

    def unusual(self) -> str:
        word, known = self.word(), plain(self.condition())
        return self.pick(
            f"sum += __atomic_fetch_add(&{word}, {self.value(0)}, __ATOMIC_RELAXED);",
            f"*(volatile u32 *)&{word} += 1;",
            f"if ({known}) {{ __builtin_assume({known}); {self.assign()} }}", '__asm__ volatile("" ::: "memory");',
            f"{{ i32 t; sum += __builtin_{self.pick('add', 'sub', 'mul')}_overflow((i32){self.value(0)}, "
            f"(i32){self.value(0)}, &t) ? 9 : (u32)t; }}",
            f"{{ void *t = malloc(8); *(u64 *)t = {self.value(0)}; sum += *(u64 *)t; "
            f"*(u16 *)t = {self.value(0)}; sum += *(u16 *)t; free(t); }}")

    def strings(self) -> str:
        letters = ", ".join(f'"\\0ab\\377"[{self.value(0)} & 3]' for _ in range(3))
        a, b = self.rng.sample(["t", '"' + self.pick("", "a", "ab", "ba", "\\377") + '"'], 2)
        found = self.pick(f"strcmp({a}, {b})", f"strncmp({a}, {b}, {self.pick(*'0123')})")
        first = self.pick("", "", 'strcpy(t + 1, "b"); ')
        return f"{{ char t[4] = {{{letters}}}; {first}sum = sum * 3 + ({found} {self.pick('<', '>', '==')} 0); }}"

    def call_back(self) -> str:
        return f"sum += each({self.value(1)});"

    def call(self) -> str:
        callee, target = self.rng.choice(self.callees), self.pick(*self.scope.variables, "sum")
        x, y, p, q = (usual if usual and self.chance(0.95) else other for usual, other in zip(
            callee.usual, [self.value(1), self.value(1), self.array(), self.array()]))
        if y == "x":
            y = x
        if q == "p":
            q = p
        if callee.kind == "restrict":
            return (f"{{ u32 t[8]; memcpy(t, {p}, 32); {target} = {callee.name}({x}, {y}, t, {q}); "
                    f"sum += t[0] + t[1] * 3 + t[{self.index()}]; }}")
        if callee.kind == "struct":
            structs = self.scope.structs or ["shared"]
            return f"{self.pick(*structs)} = {callee.name}({x}, {y}, {p}, {q}, {self.pick(*structs)});"
        if callee.kind == "callback":
            return f"{target} = {callee.name}({x}, {y}, {p}, {q}, {self.pick('twice', 'twice', 'noted', 'hide')});"
        if callee.kind != "recursive":
            return f"{self.pick(f'{target} = ', f'{target} = ', '')}{callee.name}({x}, {y}, {p}, {q});"
        if not self.own or self.own.kind != "recursive":
            return f"{target} = {callee.name}({x}, {y}, {p}, {q}, {self.value(0)} & 3);"
        x, y, p = self.pick(x, "x", "y"), self.pick(y, "y"), self.pick(p, "p", "q")
        again = f"{callee.name}({x}, {y}, {p}, {q}, depth - 1)"
        return f"if (depth && {self.condition()}) return {self.pick('', '', '', 'sum + ')}{again};"

    def branch(self) -> str:
        text = f"if ({self.condition()}) {self.block()}"
        return text + part(f" else {self.block()}") if self.chance(0.5) else text

    def switch(self) -> str:
        if self.chance(0.3):
            arms = "".join(f"\ncase {case}: {self.block()} break;" for case in range(3))
            return f"switch ({self.value(1)} % 3) {{{arms}\ndefault: __builtin_unreachable();\n}}"
        key = self.pick(self.value(1), f"{self.value(1)} & 7", f"(u32){self.name()}")
        cases = self.rng.sample(["default", "case 255", "case -1u", *(f"case {i}" for i in range(6))], 4)
        arms = "".join(part(f"\n{case}: {self.block() if self.chance(0.7) else ''}{self.pick(';', ' break;')}")
                       for case in cases)
        return f"switch ({key}) {{{arms}\n}}"

    def twins(self) -> str:
        """Arms with the same head or tail."""
        with self.nested():
            head, tail = (self.statements() if self.chance(0.7) else "" for _ in range(2))
        arms = ["{" + indent((self.statement() if self.chance(0.3) else "") + head + self.statement() + tail) + "\n}"
                for _ in range(self.rng.choice([2, 2, 3]))]
        return "".join(f"if ({self.condition()}) {arm} else " for arm in arms[1:]) + arms[0]

    def mixed_twins(self) -> str:
        """One operation in both arms, of which only one knows that it cannot overflow."""
        name, target, k = self.name(), self.pick(*self.scope.variables, "sum"), self.pick("1", "3", "127")
        op, last = self.pick(*"+-*"), self.pick("", self.observe())
        arms = [f"{{ {self.pick('', self.observe())} {target} = (u32)(({kind})v {op} {k}); {last} }}"
                for kind in ("i32", "u32")]
        return f"{{ u32 v = {name}; if ((i16)v == (i32)v) {arms[0]} else {arms[1]} }}"

    def late_escape(self) -> str:
        """A local whose address gets out late in one iteration, and is used early in the next."""
        use = self.pick("touch_held();", "*held += 5;", "sum += *held;")
        return (f"{{ u32 t = {self.value(0)}, *before CLEANUP(restore) = held; "
                f"for (u32 k = {self.value(0)} & 3; k--;) {{ t = k; {use} sum = sum * 3 + t; t = 9; held = &t; }} }}")

    def repetition(self) -> str:
        with self.nested():
            row = self.block(last=f"touch(&{self.word()}); observe({self.value(1)});")
        return "{" + "".join(part(row) + part(self.observe()) for _ in range(3)) + "}"

    def stretch_loop(self) -> str:
        """Fills and copies, up or down, whose ends may overlap."""
        i, counter = self.fresh("n"), self.pick("i32", "i32", "u32", "u64", "u8")
        kind, width = self.rng.choice([("u32", 1), ("u32", 1), ("u32", 2), ("u8", 1), ("u8", 2)])
        count = (8 if kind == "u32" else 32) // width - 1
        bound = self.pick(str(count), *[f"({counter})({self.value(0)} % {count + 1})"] * 3)
        header = self.pick(f"{counter} {i} = {self.pick(*'001')}, end = {bound}; {i} < end; {i}++",
                           f"i32 {i} = (i32){bound} - 1; {i} >= 0; {i}--")
        target = self.array()
        to, start = (f"(({kind} *){each})[{i} * {width} + {self.rng.choice([0, width])} + {{0}}]"
                     for each in (target, self.pick(target, self.array(), *self.scope.tables)))
        value = self.pick(start, start, start, "0", "0x01010101", "0x0101", f"({kind})y")
        moves = "".join(part(f" {to} = {value};".format(lane)) for lane in range(width))
        other = self.pick("", "", self.observe(), self.store(), f"sum += {self.pick(to, start).format(0)};")
        return f"for ({header}) {{{self.pick(moves + part(other), part(other) + moves)} }}"

    def open_loop(self) -> str:
        test, kind = self.condition(), self.rng.randrange(4)
        if kind == 0:
            return f"while ({test} && {FUEL}) {self.block(loops=True)}"
        if kind == 1:
            return f"do {self.block(loops=True)} while ({FUEL} && {test});"
        if kind == 2:
            return f"for (;;) {self.block(f'if (!({FUEL})) break;', loops=True)}"
        done, turns = self.fresh("done"), self.fresh("turns")
        with self.nested() as scope:
            scope.read_only += [done, turns]
            body = self.block(f"if (++{turns} > {self.rng.randrange(5)}) {done} = 1;",
                              part(f"if ({self.condition()}) {done} = 1;"), loops=True)
        return f"for (int {done} = 0, {turns} = 0; !{done};) {body}"

    def index_loop(self) -> str:
        i, kind = self.fresh("n"), self.pick("i32", "i32", "u32", "u64", "i64", "u8")
        bound = self.pick("1", "2", "4", "8", f"({kind})({self.value(0)} % 9)", *self.scope.indices)
        header = self.pick(f"{kind} {i} = {self.pick(*'001')}; {i} < {bound}; {i} += {self.pick(*'1112')}",
                           f"{kind} {i} = {bound}; {i}-- > 0;", f"i32 {i} = (i32){bound} - 1; {i} >= 0; {i}--")
        with self.nested() as scope:
            scope.indices.append(i)
            scope.read_only.append(i)
            return f"for ({header}) {self.block(loops=True)}"

    def counter_loop(self) -> str:
        """Counters that start anywhere, and so cross the points where they wrap."""
        i, j, end, kind = self.fresh("n"), self.fresh("j"), self.fresh("end"), self.pick(*self.types)
        start = self.pick(self.name(), self.name(), f"{self.rng.choice(EDGES)}u - {self.rng.randrange(4)}")
        sign, before = self.rng.choice([("+", "<"), ("+", "<"), ("-", ">")])
        span = self.pick(*"1236", f"({self.value(0)} & 7)")
        limit, test, step = f"(u64){i} {sign} {span}", f"{i} {before} {end}", f"{i}{sign}{sign}"
        if self.chance(0.5):
            test, step = f"{i} != {end}", f"{i} = (u64){i} {sign} 1"
        if self.chance(0.4):
            limit = self.pick(limit, self.name(), self.constant())
            test = f"{i} {self.pick(before, before + '=', '!=')} {end} && {FUEL}"
            step = f"{i} = (u64){i} {sign} {self.pick(*'1123')}"
        other = self.pick(f"(u64){i} + {self.pick(*'012')}", end, self.constant())
        with self.nested() as scope:
            scope.read_only += [end, j, i]
            header = (f"{kind} {i} = {start}, {end} = {limit}, {j} = {other}; {test}; "
                      f"{step}, {j} = (u64){j} {self.pick(sign, sign, '-')} {self.pick(*'1112')}")
            return f"for ({header}) {self.block(part(f'sum = sum * 3 + {self.condition(0)};'), loops=True)}"

    def pointer_loop(self) -> str:
        at, end = self.fresh("at"), self.fresh("end")
        header = (f"u32 *{at} = {self.pick(*self.scope.arrays)}, *{end} = {at} + {self.index()}; "
                  f"{at} {self.pick('!=', '<', '<=')} {end}; {at}++")
        with self.nested() as scope:
            scope.words.append(f"(*{at})")
            scope.places += [f"(*{at})", f"{at}[0]", f"(*{end})"]
            return f"for ({header}) {self.block(loops=True)}"

    def machine(self) -> str:
        state, arms = self.pick(*self.scope.flags), ""
        for case in range(3):
            move = self.pick(*"0123", f"{self.condition()} ? {self.pick(*'012')} : {self.pick(*'123')}")
            arms += part(f"\ncase {case}: {self.block(last=f'{state} = {move};', loops=True)} break;")
        return f"{self.pick('', f'{state} = 0; ')}while ({state} != 3 && {FUEL}) switch ((int){state}) {{{arms}\n}}"

    def array_definition(self, name: str) -> tuple[str, str]:
        """What makes an array, and what releases it."""
        items = ", ".join(self.value(0) for _ in range(self.rng.choice([1, 3, 8])))
        fill = self.pick(f"memset({name}, {self.pick(*'01')}, 32);", f"memcpy({name}, {self.array()}, 32);",
                         f"for (int k = 0; k < 8; k++) {name}[k] = k + {self.value(0)};",
                         " ".join(f"{name}[{k}] = {self.constant()};" for k in range(8)))
        ways = [(f"u32 {name}[8] = {{{items}}};", "")] * 4 + [(f"u32 {name}[8]; {fill}", "")] * 2 + [
            (f"u32 {name}[8 + ({self.value(0)} & 1)]; {fill}", ""),
            (f"u32 *{name} = (u32 *)malloc(32); if (!{name}) abort(); {fill}", f"free({name});"),
            (f"u32 *{name} = (u32 *)calloc(8, 4);", f"free({name});")]
        if self.is_cxx:
            ways += [(f"u32 *{name} = new u32[8]{{{items}}};", f"delete[] {name};")] * 2
        return self.rng.choice(ways)

    def local_object(self) -> str:
        name = self.fresh("local")
        with self.nested() as scope:
            if self.chance(0.3):
                start = f"u32 {name} = {self.value(1)};"
                scope.words.append(name)
                return self.block(start, part(f"sum += {name};"))
            start, end = self.array_definition(name)
            if self.chance(0.3):
                first, second = self.rng.choices(scope.arrays, k=2)
                start, end = f"u32 *{name} = {self.condition()} ? {first} : {second};", ""
            scope.arrays.append(name)
            return self.block(start, part(f"sum += {name}[{self.index()}]; ") + part(end))

    def clean_up(self) -> str:
        word = self.pick(*self.scope.words, "sum", f"{self.pick(*self.scope.arrays)}[1]")
        with self.nested():
            return self.block(f"u32 *{self.fresh('guard')} CLEANUP({self.pick('bump', 'report')}) = &{word};")

    def catch(self) -> str:
        if not self.is_cxx:
            return self.branch()
        caught = self.fresh("caught")
        with self.nested() as scope:
            body = self.block(self.pick("", part(self.throw())), part(self.throw()))
        with self.nested() as scope:
            if self.chance(0.4):
                return f"try {body} catch (...) {self.block(last=part(f'if ({self.condition()}) throw;'))}"
            scope.read_only.append(caught)
            return f"try {body} catch ({self.pick('u32', 'u32', 'u32', 'long')} {caught}) {self.block()}"
