"""C expressions. Each has the type `u32`, has no effect, and is defined whatever its operands are."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from random import Random

from ..parts import part, plain

TYPES = ["u32", "u32", "i32", "i32", "u8", "i8", "u16", "i16", "u64", "i64"]
EDGES = [7, 8, 15, 16, 31, 32, 126, 127, 128, 254, 255, 256, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFFFE, 0x7FFFFFFF,
         0x80000000, 0x80000001, 0xFFFFFF00, 0xFFFFFFFC, 0xFFFFFFFE, 0xFFFFFFFF]
SIDES = ["{}", "{}", "{}", "{}", "((u64){} + 1)", "((u64){} - 1)", "((u32){} - {})", "((i64)(i32){} + 1)"]
RELATIONS = ["==", "!=", "<", "<=", ">", ">="]


@dataclass
class Scope:
    """The names in sight. `arrays` and `words` are in order of declaration, so earlier ones live longer."""

    variables: list[str] = field(default_factory=list)
    read_only: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    indices: list[str] = field(default_factory=list)  # always in 0..7
    arrays: list[str] = field(default_factory=list)  # at least eight words
    owned: list[str] = field(default_factory=list)  # arrays that may move, so no pointer may keep them
    tables: list[str] = field(default_factory=list)  # arrays that are only read
    words: list[str] = field(default_factory=list)  # lvalues of type u32 whose address may be taken
    pointers: dict[str, list[str]] = field(default_factory=dict)  # each with what it may be set to
    nullable: list[str] = field(default_factory=list)
    structs: list[str] = field(default_factory=list)
    unions: list[str] = field(default_factory=list)
    # Said before, and said again so that there is redundancy to find.
    expressions: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    takes_labels: bool = True  # a jump to here would skip no declaration
    loops: int = 0


class Values:
    def __init__(self, rng: Random, scope: Scope) -> None:
        self.rng, self.scope = rng, deepcopy(scope)
        # Each function has its own habits: one that did everything would leave nothing to optimize.
        self.memory_share = rng.choice([0, 0.05, 0.3, 0.6, 0.8])
        self.is_terse = rng.random() < 0.5  # has only the simple values and tests that an analysis can follow
        self.variable_index_share = rng.choice([0, 0.2, 0.6])
        self.punning_share = rng.choice([0, 0, 0.4])
        self.types = rng.sample(TYPES, rng.choice([1, 1, 2, 5]))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    @contextmanager
    def nested(self, declares: bool = True) -> Iterator[Scope]:
        outer, self.scope = self.scope, deepcopy(self.scope)
        self.scope.takes_labels &= not declares
        yield self.scope
        self.scope = outer

    def constant(self) -> str:
        return f"{self.rng.randrange(5) if self.chance(0.65) else self.rng.choice(EDGES)}u"

    def name(self) -> str:
        scope = self.scope
        if scope.read_only and self.chance(0.5):
            return self.pick(*scope.read_only[-3:])
        return self.pick(*scope.variables, *scope.flags, *scope.read_only)

    def index(self, size: int = 8) -> str:
        if size >= 8 and self.scope.indices and self.chance(0.6):
            return self.pick("{}", "{}", "7 - {}", "{} / 2", "({} + 1) % 8").format(self.pick(*self.scope.indices))
        if self.chance(self.variable_index_share):
            span = self.rng.choice([2, size])
            return f"{self.rng.randint(0, size - span)} + {self.value(0)} % {span}"
        return str(self.rng.randrange(min(size, self.rng.choice([2, 4, size]))))

    def array(self) -> str:
        return self.pick(*self.scope.arrays[-2:], *self.scope.arrays, *self.scope.owned * 2)

    def word(self) -> str:
        if self.scope.words and self.chance(0.5):
            return self.pick(*self.scope.words)
        return f"{self.array()}[{self.index()}]"

    def place(self) -> str:
        """An lvalue in memory, of any integer type."""
        scope = self.scope
        if scope.places and self.chance(0.4):
            return self.pick(*scope.places[-4:])
        if scope.structs and self.chance(0.4):
            found = f"{self.pick(*scope.structs)}.{self.pick(*'abcde', f'v[{self.index(2)}]', 'low', 'high')}"
        elif scope.unions and self.chance(0.5):
            member = self.pick("q", f"w[{self.index(2)}]", f"h[{self.index(4)}]", f"b[{self.index()}]")
            found = f"{self.pick(*scope.unions)}.{member}"
        elif self.chance(self.punning_share):
            found = f"AT({self.pick('u8', 'any16', 'any32', 'any64')}, {self.array()}, {self.index(24)})"
        else:
            found = self.word()
        scope.places.append(found)
        return found

    def value(self, depth: int = 2) -> str:
        scope = self.scope
        if depth == 0 or self.chance(0.85 if self.is_terse else 0.3):
            if self.chance(0.2):
                return self.constant()
            if scope.tables and self.chance(0.2):
                return part(f"{self.pick(*scope.tables)}[{self.index()}]", "1u")
            return part(f"(u32){self.place() if self.chance(self.memory_share) else self.name()}", "1u")
        if scope.expressions and self.chance(0.2):
            return self.pick(*scope.expressions[-4:])
        found = part(f"({self.operation(depth - 1) if self.chance(0.8) else self.guarded(depth - 1)})", "1u")
        if len(plain(found)) < 120:
            scope.expressions.append(found)
        return found

    def operation(self, depth: int) -> str:
        a, b, rng = self.value(depth), self.value(depth), self.rng
        if self.chance(0.5):
            return f"{a} {self.pick(*'+++--*^&|')} {b if self.chance(0.6) else self.constant()}"
        if self.chance(0.3):
            return self.pick("{0} ? {1} : {2}", "{0} ? {1} : {2}", "(u32){0}").format(self.condition(depth), a, b)
        shift, divisor, wide = rng.choice([1, 2, 3, 7, 8, 16, 24, 31]), rng.choice([2, 3, 4, 8, 10]), self.name()
        return self.pick(
            f"{a} {self.pick('<<', '>>')} {self.pick(str(shift), f'({b} & 31)')}", f"(u32)((i32){a} >> {shift})",
            f"{a} {self.pick(*'/%')} {divisor}", f"(u32)((i32){a} {self.pick(*'/%')} {self.pick('', '-')}{divisor})",
            f"(u32)({self.pick(*TYPES)}){a}", f"{self.pick(*'~-')}{a}", f"(u32)((i16){a} {self.pick(*'+-*')} (i8){b})",
            f"(u32)(((i64)(i32){a} {self.pick(*'+-*')} (i32){b}) >> {shift})", f"(u32)((u64){wide} >> {shift + 24})",
            f"__builtin_elementwise_{self.pick('min', 'max', 'add_sat', 'sub_sat')}({a}, {b})",
            f"(u32)__builtin_elementwise_{self.pick('min', 'max')}((i32){a}, (i32){b})",
            f"(u32)__builtin_{self.pick('popcount', 'bswap32')}({a})", f"__builtin_rotateleft32({a}, {b})",
            f"(u32)(i32)((double)(i16){a} {self.pick(*'+-*')} (float)(i8){b})")

    def guarded(self, depth: int) -> str:
        """An operation that would be undefined without its test."""
        v, w, other, k = self.name(), self.name(), self.value(depth), self.rng.randint(1, 4)
        if self.scope.nullable and self.chance(0.6):
            return "{0} ? *{0} : {1}".format(self.pick(*self.scope.nullable), other)
        array = self.pick(self.array(), *self.scope.tables)
        return self.pick(
            f"(u32){v} ? {self.value(depth)} {self.pick(*'/%')} (u32){v}",
            f"(i32){v} > 0 ? (u32)((i32){w} {self.pick(*'/%')} (i32){v})",
            f"(i32){v} <= 0x7FFFFFFF - {k} ? (u32)((i32){v} + {k})", f"(i32){v} < (i32){w} ? (u32)((i32){v} + 1)",
            f"(i32){v} > (i32){w} ? (u32)((i32){w} + 1 < (i32){v} - 1)", f"(u32){v} < 32 ? (u32){w} << (u32){v}",
            f"(u32){v} < 8 ? {array}[(u32){v}]", f"(u32){v} - {k} < 8 ? {array}[(u32){v} - {k}]",
            f"(u32){v} ? (u32)__builtin_{self.pick('clz', 'ctz')}({v})") + f" : {other}"

    def condition(self, depth: int = 1) -> str:
        scope, kind = self.scope, self.rng.random()
        if self.is_terse and kind > 0.4:
            kind = self.rng.choice([kind, 0.7, 0.7])
        if kind < 0.2 and scope.conditions:
            return self.pick("", "", "!") + self.pick(*scope.conditions[-4:])
        if kind < 0.35 and scope.flags:
            found = self.pick("{} != 0", "!{}", "{} == 1", "{} == 2").format(self.pick(*scope.flags))
        elif kind < 0.5 and depth:
            found = f"{self.condition(depth - 1)} {self.pick('&&', '||', '&', '|', '^')} {self.condition(depth - 1)}"
        elif kind < 0.6:
            found = f"({self.value(depth)} & {self.pick(*'1234')}) != 0"
        elif kind < 0.63:
            found = f"&{self.word()} {self.pick('==', '!=')} &{self.word()}"
        elif kind < 0.85:
            cast = self.pick(*self.types)
            sides = [f"({cast}){self.pick(*SIDES)}".format(self.name(), self.constant()) for _ in range(2)]
            found = f"{sides[0]} {self.pick(*RELATIONS)} {self.pick(sides[1], f'({cast}){self.constant()}')}"
        else:
            cast = self.pick("", "(i32)")
            found = f"{cast}{self.value(depth)} {self.pick(*RELATIONS)} {cast}{self.value(0)}"
        found = part(f"({found})", "1")
        if len(plain(found)) < 120:
            scope.conditions.append(found)
        return found
