"""Rewrites LLVM IR so that an integer operation whose flag does not hold gives a wrong number.

Poison may stand for any value, so a right program behaves as before. One with a flag that should have
been dropped goes wrong at once, whether or not LLVM would have made use of the flag.
"""

import re
from itertools import count

FLAGGED = re.compile(r"  (%[\w.]+) = (\w+)((?: (?:nuw|nsw|exact|disjoint|nneg|samesign))+)(?: ([a-z]+))? (i\d+) "
                     r"([%\w.-]+)(?:, ([%\w.-]+)| to (i\d+))(?:, !.*)?")
RANGED = re.compile(r"  (%[\w.]+) = (load (i\d+), .*), !range (!\d+)(.*)")
UNDEFINED = re.compile(r"\b(i(?:8|16|32|64)) (?:poison|undef)\b")
INVERSE = {"lshr": "shl", "ashr": "shl", "udiv": "mul", "sdiv": "mul"}


class Spoiler:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names = count()

    def emit(self, instruction: str) -> str:
        name = f"%spoil.{next(self.names)}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def violation(self, op: str, flag: str, t: str, a: str, b: str, result: str) -> str:
        """`b` is the second operand, or the type that a cast gives."""
        emit = self.emit
        if op in ("add", "sub", "mul"):
            pair = emit(f"call {{{t}, i1}} @llvm.{flag[1]}{op}.with.overflow.{t}({t} {a}, {t} {b})")
            return emit(f"extractvalue {{{t}, i1}} {pair}, 1")
        if flag == "disjoint":
            return emit(f"icmp ne {t} {emit(f'and {t} {a}, {b}')}, 0")
        if flag in ("nneg", "samesign"):
            return emit(f"icmp slt {t} {a if flag == 'nneg' else emit(f'xor {t} {a}, {b}')}, 0")
        if op == "trunc":
            back = emit(f"{'zext' if flag == 'nuw' else 'sext'} {b} {result} to {t}")
        else:
            back = emit(f"{INVERSE.get(op, 'lshr' if flag == 'nuw' else 'ashr')} {t} {result}, {b}")
        return emit(f"icmp ne {t} {back}, {a}")

    def define(self, name: str, kind: str, result: str, violations: list[str]) -> None:
        broken = violations[0] if len(violations) == 1 else self.emit(f"or i1 {', '.join(violations)}")
        self.lines.append(f"  {name} = xor {kind} {result}, " + (
            broken if kind == "i1" else self.emit(f"sext i1 {broken} to {kind}")))

    def flagged(self, name: str, op: str, flags: str, predicate: str, t: str, a: str, b: str, target: str) -> None:
        result = self.emit(f"{op} {t} {a} to {target}" if target else f"{op} {predicate} {t} {a}, {b}")
        self.define(name, target or ("i1" if predicate else t), result,
                    [self.violation(op, flag, t, a, b or target, result) for flag in flags.split()])

    def ranged(self, name: str, load: str, t: str, low: str, high: str) -> None:
        result = self.emit(load)
        offset, size = self.emit(f"sub {t} {result}, {low}"), self.emit(f"sub {t} {high}, {low}")
        self.define(name, t, result, [self.emit(f"icmp uge {t} {offset}, {size}")])


def spoil(module: str) -> str:
    spoiler = Spoiler()
    ranges = {name: (low, high) for name, low, high in
              re.findall(r"^(!\d+) = !{i\d+ (-?\d+), i\d+ (-?\d+)}$", module, re.M)}
    for line in module.splitlines():
        if found := FLAGGED.fullmatch(line):
            spoiler.flagged(*found.groups(""))
        elif (found := RANGED.fullmatch(line)) and found[4] in ranges:
            spoiler.ranged(found[1], found[2] + found[5], found[3], *ranges[found[4]])
        elif line.startswith("  "):
            if re.search(r"= phi i(8|16|32|64) ", line):
                line = re.sub(r"\[ (poison|undef),", "[ 85,", line)
            spoiler.lines.append(UNDEFINED.sub(r"\1 85", line) if "shufflevector" not in line else line)
        else:
            spoiler.lines.append(line)
    return "\n".join(spoiler.lines) + "\n"


if __name__ == "__main__":
    print(spoil(open(0).read()), end="")
