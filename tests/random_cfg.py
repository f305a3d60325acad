"""Random control-flow graphs as executable LLVM IR. `python3 -m tests.random_cfg SEED` prints one module.

Edges go anywhere, so loops are irreducible and have many exits. Every function ends: a block's first
edge leads forward, and the others are taken backward only while fuel lasts. Nothing is undefined.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from bench.process import Failure, run

LEAVES, FUNCTIONS, INPUTS, FUEL = 4, 24, 8, 40

PRELUDE = """\
@trace = global i32 0
@cells = global [4 x i32] zeroinitializer
@format = private constant [10 x i8] c"%u %u %u\\0A\\00"
declare i32 @printf(ptr, ...)

define weak void @observe(i32 %x) noinline {
  %old = load i32, ptr @trace
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %x
  store i32 %new, ptr @trace
  store i32 %new, ptr getelementptr (i32, ptr @cells, i32 1)
  ret void
}
"""


@dataclass
class Block:
    successors: list[int]
    predecessors: list[int] = field(default_factory=list)
    phis: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    # What the block and its dominators define.
    integers: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)


def random_blocks(rng: Random, size: int) -> dict[int, Block]:
    """The blocks that block 0 reaches, each after the one through which it was found."""
    reach = rng.choice([2, 4, size])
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
            successors += [rng.randint(max(1, at - reach), min(size, at + reach))
                           for _ in range(rng.choice([0, 1, 1, 1, 2, 4]))]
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


class Function:
    def __init__(self, rng: Random, size: int, callees: list[str]) -> None:
        self.rng, self.callees, self.count = rng, callees, 0
        self.blocks = random_blocks(rng, size)
        self.block = self.blocks[0]
        self.block.integers = ["%x", "%y"]
        self.block.lines = ["%fuel = alloca i32", "%a = alloca i32", "%b = alloca i32", "%array = alloca [4 x i32]",
                            f"store i32 {FUEL}, ptr %fuel", "store i32 %x, ptr %a", "store i32 0, ptr %b",
                            "store [4 x i32] [i32 1, i32 2, i32 3, i32 4], ptr %array"]
        above = dominators(self.blocks)
        for at, self.block in self.blocks.items():
            if at:
                parent = self.blocks[max(above[at] - {at}, key=lambda each: len(above[each]))]
                self.block.integers, self.block.conditions = [*parent.integers], [*parent.conditions]
                self.block.phis = [self.fresh() for _ in range(rng.randint(0, 3))]
                self.block.integers += self.block.phis
            for _ in range(rng.randint(0, 5)):
                self.statement()
            self.terminator(at)

    def fresh(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def emit(self, instruction: str) -> str:
        name = self.fresh()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def integer(self, block: Block | None = None) -> str:
        known = (block or self.block).integers
        if self.rng.random() < 0.2:
            return str(self.rng.choice([0, 1, 2, 3, -1, self.rng.getrandbits(31)]))
        return self.rng.choice(known[-4:] if self.rng.random() < 0.6 else known)

    def condition(self) -> str:
        if self.block.conditions and self.rng.random() < 0.25:
            return self.rng.choice(self.block.conditions)
        predicate = self.rng.choice(["eq", "ne", "ult", "uge", "slt", "sgt", "sle"])
        self.block.conditions.append(self.emit(f"icmp {predicate} i32 {self.integer()}, {self.integer()}"))
        return self.block.conditions[-1]

    def address(self) -> str:
        base = self.rng.choice(["%a", "%b", "%array", "@cells", "%p"])
        if base not in ("%array", "@cells"):
            return base
        index = self.emit(f"and i32 {self.integer()}, 3") if self.rng.random() < 0.2 else self.rng.randrange(4)
        return self.emit(f"getelementptr inbounds i32, ptr {base}, i32 {index}")

    def expression(self) -> str:
        kind, left, right = self.rng.random(), self.integer(), self.integer()
        if kind < 0.25:
            return f"load i32, ptr {self.address()}"
        if kind < 0.3:
            return f"zext i8 {self.emit(f'load i8, ptr {self.address()}')} to i32"
        if kind < 0.4:
            return f"select i1 {self.condition()}, i32 {left}, i32 {right}"
        if kind < 0.45:
            return f"{self.rng.choice(['udiv', 'urem'])} i32 {left}, {self.emit(f'or i32 {right}, 1')}"
        if kind < 0.55:
            return f"{self.rng.choice(['shl', 'lshr', 'ashr'])} i32 {left}, {self.rng.randrange(32)}"
        if kind < 0.6 and self.callees:
            return f"call i32 {self.rng.choice(self.callees)}(i32 {left}, i32 {right}, ptr {self.address()})"
        return f"{self.rng.choice(['add', 'add', 'sub', 'mul', 'xor', 'and', 'or'])} i32 {left}, {right}"

    def statement(self) -> None:
        kind = self.rng.random()
        if kind < 0.15:
            self.block.lines.append(f"call void @observe(i32 {self.integer()})")
        elif kind < 0.35:
            self.block.lines.append(f"store i32 {self.integer()}, ptr {self.address()}")
        elif kind < 0.4:
            byte = self.emit(f"trunc i32 {self.integer()} to i8")
            self.block.lines.append(f"store i8 {byte}, ptr {self.address()}")
        else:
            self.block.integers.append(self.emit(self.expression()))

    def burn_fuel(self) -> str:
        left = self.emit(f"sub i32 {self.emit('load i32, ptr %fuel')}, 1")
        self.block.lines.append(f"store i32 {left}, ptr %fuel")
        return self.emit(f"icmp sgt i32 {left}, 0")

    def terminator(self, at: int) -> None:
        labels = [f"label %b{successor}" for successor in self.block.successors]
        has_fuel = self.burn_fuel() if any(successor <= at for successor in self.block.successors) else None
        if not labels:
            result = self.integer()
            for _ in range(3):
                result = self.emit(f"add i32 {self.emit(f'mul i32 {result}, 33')}, {self.emit(self.expression())}")
            end = f"ret i32 {result}"
        elif len(labels) == 1:
            end = f"br {labels[0]}"
        elif len(labels) == 2:
            taken = self.emit(f"and i1 {self.condition()}, {has_fuel}") if has_fuel else self.condition()
            end = f"br i1 {taken}, {labels[1]}, {labels[0]}"
        else:
            key = self.emit(f"urem i32 {self.integer()}, {len(labels)}")
            key = self.emit(f"select i1 {has_fuel}, i32 {key}, i32 0") if has_fuel else key
            arms = " ".join(f"i32 {case}, {label}" for case, label in enumerate(labels) if case)
            end = f"switch i32 {key}, {labels[0]} [{arms}]"
        self.block.lines.append(end)

    def text(self, header: str) -> str:
        lines = [f"define {header}(i32 %x, i32 %y, ptr %p) {{"]
        for at, block in sorted(self.blocks.items()):
            lines.append(f"b{at}:")
            for phi in block.phis:
                passed = {each: self.integer(self.blocks[each]) for each in block.predecessors}
                lines.append(f"  {phi} = phi i32 " + ", ".join(f"[{passed[p]}, %b{p}]" for p in block.predecessors))
            lines += [f"  {line}" for line in block.lines]
        return "\n".join([*lines, "}\n"])


def module(seed: int) -> str:
    """Each line that the program prints gives a function's number, its result and the trace of observations."""
    rng = Random(seed)
    leaves = [f"@leaf{i}" for i in range(LEAVES)]
    parts = [PRELUDE, *(Function(rng, rng.randint(1, 5), []).text(f"internal i32 {name}") for name in leaves)]
    parts += [Function(rng, rng.randint(3, 30), leaves).text(f"i32 @f{i}") for i in range(FUNCTIONS)]
    parts.append("define i32 @main() noinline optnone {")
    for n in range(FUNCTIONS * INPUTS):
        x, y = (rng.getrandbits(rng.choice([2, 31])) for _ in range(2))
        parts += [f"  %r{n} = call i32 @f{n // INPUTS}(i32 {x}, i32 {y}, ptr @cells)",
                  f"  %t{n} = load i32, ptr @trace",
                  f"  call i32 (ptr, ...) @printf(ptr @format, i32 {n // INPUTS}, i32 %r{n}, i32 %t{n})"]
    return "\n".join([*parts, "  ret i32 0", "}\n"])


def check(seed: int, tool: list[str], place: Path) -> None:
    """Fails unless the module prints the same before and after the tool."""
    source, optimized = place / "random.ll", place / "optimized.bc"
    source.write_text(module(seed))
    run(*tool, source, "-o", optimized, timeout=60)
    expected, actual = (run("lli-22", "-O0", each, timeout=60).stdout.splitlines() for each in (source, optimized))
    if not len(expected) == len(actual) == FUNCTIONS * INPUTS:
        raise Failure("the program does not print all its lines")
    for wanted, got in zip(expected, actual):
        if wanted != got:
            raise Failure(f"@f{wanted.split()[0].decode()} behaves differently")


if __name__ == "__main__":
    print(module(int(sys.argv[1])), end="")
