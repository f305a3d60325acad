"""Random control-flow graphs as LLVM IR.

Edges go anywhere, so loops are irreducible and have many exits. Every function ends: a block's first
edge leads forward, and the others are taken backward only while fuel lasts.
"""

from dataclasses import dataclass, field
from random import Random

from ..parts import part
from .ir_values import Known, Values

TESTS = 40

PRELUDE = """\
target datalayout = "{layout}"
target triple = "{triple}"
@cells = external global [16 x i32]
declare void @observe(i32) nounwind
declare void @may_throw(i32)
declare void @check(i32) memory(none)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
"""


@dataclass
class Block:
    successors: list[int]
    predecessors: list[int] = field(default_factory=list)
    phis: dict[str, str] = field(default_factory=dict)  # with their types
    lines: list[str] = field(default_factory=list)
    known: Known = field(default_factory=Known)
    catches: bool = False  # its second edge is taken by an exception, through a landing pad


def random_blocks(rng: Random, size: int) -> dict[int, Block]:
    """The blocks that block 0 reaches, each after the one through which it was found."""
    reach, back = rng.choice([2, 4, size]), rng.random() < 0.7
    blocks: dict[int, Block] = {}
    work = [0]
    while work:
        at = work.pop()
        if at in blocks:
            continue
        successors = []
        if at == 0:
            successors = [rng.randint(1, (size + 1) // 2)]
        elif at < size and rng.random() > 0.05:
            successors = [min(size, at + rng.randint(1, 2))]
            successors += [rng.randint(max(1, at - reach) if back else at + 1, min(size, at + reach))
                           for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 4]))]
        blocks[at] = Block(successors)
        work += successors
    for at, block in blocks.items():
        for successor in block.successors:
            blocks[successor].predecessors.append(at)
    return blocks


def dominators(blocks: dict[int, Block]) -> dict[int, set[int]]:
    above = {at: set(blocks) if at else {0} for at in blocks}
    while True:
        better = {at: {at} | set.intersection(*(above[each] for each in block.predecessors)) if at else {0}
                  for at, block in blocks.items()}
        if better == above:
            return above
        above = better


class Function(Values):
    def __init__(self, rng: Random, bits: int, size: int, callees: list[str]) -> None:
        super().__init__(rng, bits)
        self.callees, self.blocks = callees, random_blocks(rng, size)
        self.store_share, self.throw_share = rng.choice([0, 0.1, 0.3]), rng.choice([0, 0, 0, 0.3])
        above, t = dominators(self.blocks), self.type
        for at, block in self.blocks.items():
            self.lines = block.lines
            if at:
                parent = self.blocks[max(above[at] - {at}, key=lambda each: len(above[each]))]
                self.known = block.known = parent.known.copy()
                for kind in rng.choices([t, "i1", "ptr"], [6, 1, 1], k=rng.randint(0, 3)):
                    block.phis[name := self.fresh()] = kind
                    {t: self.known.integers, "i1": self.known.conditions, "ptr": self.known.pointers}[kind].append(name)
            else:
                self.known = block.known = Known(["%x", "%y"], [], ["%a", "%b", *self.arrays[:1]])
                self.entry()
            for _ in range(rng.randint(0, 5 if size > 3 else 12)):
                self.statement()
            self.terminator(at, block)

    def entry(self) -> None:
        t = self.type
        self.lines += [f"\n  {line}" for line in [
            *(f"%{name} = {'bitcast' if self.bits == 64 else 'trunc'} i64 %{name}.wide to {t}" for name in "xy"),
            "%fuel = alloca i32", f"%a = alloca {t}", f"%b = alloca {t}", "%array = alloca [32 x i8], align 8",
            f"store i32 {self.pick('5', '30')}, ptr %fuel", f"store {t} %x, ptr %a", f"store {t} 0, ptr %b",
            "store [4 x i64] [i64 1, i64 2, i64 -3, i64 4], ptr %array"]]

    def convert(self, value: str, source: int, target: int) -> str:
        op = "trunc" if source > target else "zext" if source < target else "bitcast"
        return self.emit(f"{op} i{source} {value} to i{target}")

    def digest(self, value: str) -> str:
        """An i32 that depends on all bits of the value."""
        if self.bits == 64:
            value = self.emit(f"lshr i64 {self.emit(f'mul i64 {value}, 4294967299')}, 32")
        return self.convert(value, self.bits, 32)

    def statement(self) -> None:
        start, t = len(self.lines), self.type
        if self.chance(0.1):
            self.lines.append(f"\n  call void @observe(i32 {self.digest(self.variable())})")
        elif self.chance(self.store_share):
            if self.chance(0.15):
                byte = self.convert(self.integer(), self.bits, 8)
                self.lines.append(f"\n  store i8 {byte}, ptr {self.byte_address()}")
            else:
                self.lines.append(f"\n  store {t} {self.integer()}, ptr {self.address()}, align {self.align}")
        elif self.callees and self.chance(0.1):
            x, y = (self.convert(self.integer(), self.bits, 64) for _ in range(2))
            result = self.emit(f"call i32 {self.pick(*self.callees)}(i64 {x}, i64 {y}, ptr {self.pick(*self.arrays)}, "
                               f"ptr {self.pick(*self.arrays)})")
            self.known.integers.append(self.convert(result, 32, self.bits))
            return self.group(start, f"\n  {self.known.integers[-1]} = add {t} %y, 0")
        elif self.chance(self.store_share / 3):
            self.known.pointers.append(
                self.emit(f"select i1 {self.condition()}, ptr {self.address()}, ptr {self.address()}"))
            return self.group(len(self.lines) - 1, f"\n  {self.known.pointers[-1]} = getelementptr i8, ptr %a, i64 0")
        else:
            self.define()
            return
        self.group(start)

    def burn_fuel(self) -> str:
        left = self.emit(f"sub i32 {self.emit('load i32, ptr %fuel')}, 1")
        self.lines.append(f"\n  store i32 {left}, ptr %fuel")
        return self.emit(f"icmp sgt i32 {left}, 0")

    def terminator(self, at: int, block: Block) -> None:
        labels, t = [f"label %b{successor}" for successor in block.successors], self.type
        has_fuel = self.burn_fuel() if any(successor <= at for successor in block.successors) else None
        if not labels:
            result = self.define()
            for name in self.known.integers[-6:-1]:
                result = self.emit(f"add {t} {self.emit(f'mul {t} {result}, 33')}, {part(name, '0')}")
            end = f"ret i32 {self.digest(result)}"
        elif len(labels) == 1:
            end = f"br {labels[0]}"
        elif len(labels) == 2 and self.chance(self.throw_share):
            block.catches, key = True, self.digest(self.variable())
            key = self.emit(f"select i1 {has_fuel}, i32 {key}, i32 0") if has_fuel else key
            end = (f"invoke void @may_throw(i32 {key}) to {labels[0]} unwind label %pad{at}\npad{at}:"
                   f"\n  %landed{at} = landingpad {{ptr, i32}} catch ptr null"
                   f"\n  %thrown{at} = extractvalue {{ptr, i32}} %landed{at}, 0"
                   f"\n  call ptr @__cxa_begin_catch(ptr %thrown{at})\n  call void @__cxa_end_catch()"
                   f"\n  br {labels[1]}")
        elif len(labels) == 2:
            taken = self.emit(f"and i1 {self.condition()}, {has_fuel}") if has_fuel else self.condition()
            end = f"br i1 {taken}, {labels[1]}, {labels[0]}"
        else:
            key = self.emit(f"urem {t} {self.variable()}, {len(labels)}") if self.chance(0.5) else self.variable()
            key = self.emit(f"select i1 {has_fuel}, {t} {key}, {t} -9") if has_fuel else key
            first = self.rng.randint(-1, 1)
            arms = " ".join(f"{t} {first + case}, {label}" for case, label in enumerate(labels[1:]))
            end = f"switch {t} {key}, {labels[0]} [{arms}]"
        self.lines.append(f"\n  {end}")

    def incoming(self, kind: str, known: Known) -> str:
        if kind == "ptr":
            return self.pick(*known.pointers)
        return self.pick("true", "false", *known.conditions[-2:]) if kind == "i1" else self.integer(known)

    def edges_into(self, at: int) -> list[tuple[str, Known]]:
        return [(f"%pad{source}" if block.catches and i else f"%b{source}", block.known)
                for source, block in self.blocks.items() for i, target in enumerate(block.successors) if target == at]

    def text(self, header: str, attributes: str = "") -> str:
        text = f"define {header}(i64 %x.wide, i64 %y.wide, ptr %p, ptr %q) {attributes}"
        text += "personality ptr @__gxx_personality_v0 {" if self.throw_share else "{"
        for at, block in sorted(self.blocks.items()):
            text += f"\nb{at}:"
            edges = self.edges_into(at)
            for name, kind in block.phis.items():
                passed = {label: self.incoming(kind, known) for label, known in edges}
                text += part(f"\n  {name} = phi {kind} " + ", ".join(f"[{passed[e]}, {e}]" for e, _ in edges))
            text += "".join(block.lines)
        return text + "\n}\n"


def checked_loop(rng: Random, name: str) -> str:
    """Stores to one or two words, with a call between them that may throw."""
    steps = ["call void @check(i32 %key)", f"store i32 %key, ptr {rng.choice(['%p', '%q'])}",
             *rng.choices(["store i32 %i, ptr %p", "call void @check(i32 %i)", "store i32 %x, ptr %p"],
                          k=rng.randrange(3))]
    rng.shuffle(steps)
    lines = ["entry:", "%x = trunc i64 %x.wide to i32", "%y = trunc i64 %y.wide to i32", "%last = and i32 %y, 3",
             "br label %loop", "loop:", "%i = phi i32 [0, %entry], [%next, %loop]", "%key = add i32 %x, %i",
             *map(part, steps), "%next = add i32 %i, 1", "%again = icmp ult i32 %i, %last",
             "br i1 %again, label %loop, label %done", "done:", "ret i32 %key"]
    head = f"define internal i32 {name}(i64 %x.wide, i64 %y.wide, ptr %p, ptr %q) noinline mustprogress {{"
    return "\n  ".join([head, *lines]) + "\n}\n"


def test(rng: Random, n: int) -> str:
    bits, callees = rng.choice([8, 8, 8, 16, 32, 32, 64]), [f"@g{n}_{i}" for i in range(rng.choice([0, 0, 1, 2]))]
    text = "".join(part(checked_loop(rng, name) if rng.random() < 0.15 else
                        Function(rng, bits, rng.randint(1, 5), []).text(
                            f"internal i32 {name}", rng.choice(["", "", "noinline "]))) for name in callees)
    text += Function(rng, bits, rng.choice([1, 3, 3, 5, 5, 8, 8, 12, 12, 25, 25, 50]), callees).text(f"i32 @f{n}")
    return f'\n{text}@test{n} = constant {{i64, ptr}} {{i64 {n}, ptr @f{n}}}, section "tests", align 8\n'


def program(rng: Random, layout: str, triple: str) -> str:
    return PRELUDE.format(layout=layout, triple=triple) + "".join(part(test(rng, n)) for n in range(TESTS))
