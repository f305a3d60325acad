"""Straight LLVM IR over one integer type. Poison arises, but a `select` always discards it."""

from dataclasses import dataclass, field
from random import Random

from ..parts import part

PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]


@dataclass
class Known:
    """What a block and its dominators define."""

    integers: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    pointers: list[str] = field(default_factory=list)  # each to at least one integer

    def copy(self) -> "Known":
        return Known([*self.integers], [*self.conditions], [*self.pointers])


class Values:
    def __init__(self, rng: Random, bits: int) -> None:
        self.rng, self.bits, self.type = rng, bits, f"i{bits}"
        self.align = min(bits // 8, 4)
        self.known, self.count = Known(), 0
        self.lines: list[str] = []
        self.arrays = rng.sample(["%array", "%array", "@cells", "%p", "%q"], rng.randint(1, 3))
        self.variable_index_share = rng.choice([0, 0.3])
        optional = [self.arithmetic, self.shift, self.division, self.choice, self.resize, self.flagged, self.intrinsic,
                    self.truth, self.lanes, self.load, self.load, self.step]
        self.kinds = [self.arithmetic, *rng.sample(optional, rng.randint(2, 8))]

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def fresh(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def emit(self, instruction: str) -> str:
        name = self.fresh()
        self.lines.append(f"\n  {name} = {instruction}")
        return name

    def group(self, start: int, stand_in: str = "") -> None:
        """Makes one part of the lines from `start` on. Their stand-in can go too, once nothing uses it."""
        text = part("".join(self.lines[start:]), stand_in)
        self.lines[start:] = [part(text) if stand_in else text]

    def constant(self) -> str:
        half = 1 << self.bits - 1
        if self.chance(0.6):
            return self.pick("0", "0", "1", "1", "2", "3", "4", "-1", "-1", "-2")
        power = self.rng.choice([half, 1 << self.rng.randrange(self.bits)])
        found = self.rng.choice([power, power - 1, power + 1, -power, self.rng.getrandbits(self.bits)])
        return str((found + half) % (2 * half) - half)

    def variable(self, known: Known | None = None) -> str:
        names = (known or self.known).integers
        return part(self.pick(*names[-3:] if self.chance(0.65) else names), "%x")

    def integer(self, known: Known | None = None) -> str:
        return self.constant() if self.chance(0.35) else self.variable(known)

    def condition(self) -> str:
        known = self.known.conditions
        if known and self.chance(0.3):
            return self.pick(*known[-4:])
        start, t = len(self.lines), self.type
        if known and self.chance(0.3):
            a, b = self.pick(*known[-3:]), self.condition()
            start = len(self.lines)
            found = self.emit(self.pick(f"{self.pick('and', 'or', 'xor')} i1 {a}, {b}", f"xor i1 {a}, true",
                                        f"select i1 {a}, i1 {b}, i1 false", f"select i1 {a}, i1 true, i1 {b}"))
        elif self.chance(0.07):
            found = self.emit(f"trunc {t} {self.variable()} to i1")
        elif self.chance(0.04):
            found = self.emit(f"icmp eq ptr {self.pick(*self.known.pointers)}, {self.pick(*self.known.pointers)}")
        else:
            found = self.emit(f"icmp {self.pick(*PREDICATES)} {t} {self.variable()}, {self.integer()}")
        self.group(start, f"\n  {found} = trunc {t} %y to i1")
        known.append(found)
        return found

    def define(self) -> str:
        """Adds an integer. Only the kinds' last steps form its part: conditions that they make are used later."""
        condition = self.condition() if self.chance(0.3) or not self.known.conditions else None
        start = len(self.lines)
        found = self.emit(self.rng.choice(self.kinds)(condition or self.pick(*self.known.conditions)))
        self.group(start, f"\n  {found} = add {self.type} %y, 0")
        self.known.integers.append(found)
        return found

    def arithmetic(self, _: str) -> str:
        a, b = self.rng.sample([self.variable(), self.integer()], 2)
        return f"{self.pick('add', 'add', 'sub', 'mul', 'xor', 'and', 'or')} {self.type} {a}, {b}"

    def step(self, _: str) -> str:
        return f"add {self.type} {self.variable()}, {self.pick('1', '1', '-1', '2')}"

    def amount(self) -> str:
        if self.chance(0.2):
            return self.emit(f"and {self.type} {self.variable()}, {self.bits - 1}")
        return str(self.rng.choice([1, 2, self.bits - 1, self.rng.randrange(self.bits)]))

    def shift(self, _: str) -> str:
        return f"{self.pick('shl', 'lshr', 'ashr')} {self.type} {self.integer()}, {self.amount()}"

    def division(self, _: str) -> str:
        t = self.type
        if self.chance(0.3):
            return f"{self.pick('udiv', 'urem')} {t} {self.integer()}, {self.emit(f'or {t} {self.variable()}, 1')}"
        divisor = self.pick("1", "2", "3", "4", "8", "-2", "-4", str(-1 << self.bits - 1))
        return f"{self.pick('udiv', 'urem', 'sdiv', 'srem')} {t} {self.variable()}, {divisor}"

    def choice(self, condition: str) -> str:
        return f"select i1 {condition}, {self.type} {self.integer()}, {self.type} {self.integer()}"

    def truth(self, condition: str) -> str:
        return f"{self.pick('zext', 'sext')} i1 {condition} to {self.type}"

    def resize(self, _: str) -> str:
        t, narrow, wide = self.type, f"i{self.rng.choice([1, 3, self.bits // 2])}", f"i{self.bits * 2}"
        if self.chance(0.5):
            low = self.emit(f"trunc {t} {self.variable()} to {narrow}")
            return f"{self.pick('zext', 'sext')} {narrow} {low} to {t}"
        a, b = (self.emit(f"{self.pick('zext', 'sext')} {t} {each} to {wide}")
                for each in (self.variable(), self.integer()))
        if self.chance(0.4):
            return f"zext i1 {self.emit(f'icmp {self.pick(*PREDICATES)} {wide} {a}, {b}')} to {t}"
        result = self.emit(f"{self.pick('add nsw', 'sub nsw', 'mul', 'and', 'or')} {wide} {a}, {b}")
        shifted = self.emit(f"{self.pick('lshr', 'ashr')} {wide} {result}, {self.pick('0', '1', str(self.bits))}")
        return f"trunc {wide} {shifted} to {t}"

    def flagged(self, _: str) -> str:
        """An operation with a flag, chosen only where the flag holds. Elsewhere its twin without the flag may be."""
        t, emit, kind = self.type, self.emit, self.rng.randrange(6)
        a, b = self.pick(*self.known.integers[-4:]), self.pick(self.constant(), *self.known.integers[-3:])
        if kind < 2:
            op, sign = self.pick("add", "add", "sub", "mul"), self.pick("s", "u")
            pair = emit(f"call {{{t}, i1}} @llvm.{sign}{op}.with.overflow.{t}({t} {a}, {t} {b})")
            flag, broken = f"n{sign}w", emit(f"extractvalue {{{t}, i1}} {pair}, 1")
        elif kind == 2:
            op, flag, back = self.rng.choice([("shl", "nuw", "lshr"), ("shl", "nsw", "ashr"), ("lshr", "exact", "shl"),
                                              ("ashr", "exact", "shl")])
            b = str(self.rng.randrange(1, 4))
            broken = emit(f"icmp ne {t} {a}, " + emit(f"{back} {t} {emit(f'{op} {t} {a}, {b}')}, {b}"))
        elif kind == 3:
            op, flag, broken = "or", "disjoint", emit(f"icmp ne {t} {emit(f'and {t} {a}, {b}')}, 0")
        elif kind == 4:
            sign, b = self.pick("s", "u"), self.pick("2", "3", "4")
            op, flag, broken = f"{sign}div", "exact", emit(f"icmp ne {t} {emit(f'{sign}rem {t} {a}, {b}')}, 0")
        else:
            predicate, broken = self.pick(*PREDICATES), emit(f"icmp slt {t} {emit(f'xor {t} {a}, {b}')}, 0")
            test = emit(f"icmp samesign {predicate} {t} {a}, {b}")
            other = self.pick("true", "false", emit(f"icmp {predicate} {t} {a}, {b}"))
            return f"zext i1 {emit(f'select i1 {broken}, i1 {other}, i1 {test}')} to {t}"
        result = emit(f"{op} {flag} {t} {a}, {b}")
        if self.chance(0.4):
            test = emit(f"icmp {self.pick(*PREDICATES)} {t} {result}, {self.pick(a, self.integer())}")
            other = self.pick("true", "false")
            return f"zext i1 {emit(f'select i1 {broken}, i1 {other}, i1 {test}')} to {t}"
        other = emit(f"{op} {t} {a}, {b}") if self.chance(0.5) else self.integer()
        return f"select i1 {broken}, {t} {other}, {t} {self.pick(result, result, emit(f'freeze {t} {result}'))}"

    def intrinsic(self, _: str) -> str:
        t, a, b = self.type, self.variable(), self.integer()
        name, rest = self.rng.choice([
            *[(self.pick("umin", "umax", "smin", "smax"), f", {t} {b}")] * 3, ("ctpop", ""), ("bitreverse", ""),
            (self.pick("uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"), f", {t} {b}"),
            (self.pick("abs", "ctlz", "cttz"), ", i1 false"),
            (self.pick("fshl", "fshr"), f", {t} {b}, {t} {self.integer()}")])
        return f"call {t} @llvm.{name}.{t}({t} {a}{rest})"

    def lanes(self, condition: str) -> str:
        t, emit, vector = self.type, self.emit, f"<2 x {self.type}>"
        if self.chance(0.3):
            pair = emit(f"insertvalue {{{t}, {t}}} {{{t} 1, {t} 2}}, {t} {self.integer()}, {self.pick(*'01')}")
            pair = emit(f"select i1 {condition}, {{{t}, {t}}} {pair}, {{{t}, {t}}} zeroinitializer")
            return f"extractvalue {{{t}, {t}}} {pair}, {self.pick(*'01')}"
        array = self.pick(*self.arrays)
        a = emit(f"insertelement {vector} {emit(f'load {vector}, ptr {array}, align 1')}, {t} {self.integer()}, i32 1")
        b = self.pick(a, f"splat ({t} {self.constant()})", f"<{t} {self.constant()}, {t} {self.constant()}>")
        result = emit(f"{self.pick('add', 'sub', 'and', 'or', 'mul', 'xor')} {vector} {a}, {b}")
        if self.chance(0.3):
            self.lines.append(f"\n  store {vector} {result}, ptr {self.pick(*self.arrays)}, align 1")
        return f"extractelement {vector} {result}, i32 {self.pick(*'01')}"

    def address(self) -> str:
        if self.chance(0.5):
            return self.pick(*self.known.pointers)
        t, index = self.type, self.pick(*"0123")
        if self.chance(self.variable_index_share):
            index = self.emit(f"and {t} {self.variable()}, {self.pick(*'123')}")
        flags = self.pick("", "inbounds ", "inbounds nuw ")
        return self.emit(f"getelementptr {flags}{t}, ptr {self.pick(*self.arrays)}, {t} {index}")

    def byte_address(self) -> str:
        return self.emit(f"getelementptr i8, ptr {self.address()}, i64 {self.rng.randrange(self.bits // 8)}")

    def load(self, _: str) -> str:
        if self.bits > 8 and self.chance(0.15):
            return f"zext i8 {self.emit(f'load i8, ptr {self.byte_address()}')} to {self.type}"
        return f"load {self.type}, ptr {self.address()}, align {self.align}"
