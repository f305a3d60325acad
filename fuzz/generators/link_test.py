"""One test of a program of several files, as the families of `link_*.py` put it together.

All files are one text, which is compiled once for each value of `UNIT`. So one part can span several files.
"""

from ..parts import part
from .c_memory import MemoryStatements, braces

UNITS = 3
HOME = 0  # the file that holds the tests, which Weir always compiles


def in_unit(unit: int, text: str) -> str:
    return f"#if UNIT == {unit}\n{text}\n#endif\n"


class LinkTest:
    """In its text, `@` stands for the test's number, which keeps its names apart from those of the others."""

    def __init__(self, body: MemoryStatements) -> None:
        self.body, self.rng = body, body.rng
        self.chance, self.pick = body.chance, body.pick
        self.text = ""

    def declare(self, line: str) -> None:
        """Adds what all files see."""
        self.text += part(f"{line}\n")

    def define(self, unit: int, text: str) -> None:
        self.text += part(in_unit(unit, text))

    def other_unit(self) -> int:
        return self.rng.randrange(HOME + 1, UNITS)

    def any_unit(self) -> int:
        return self.rng.choice([HOME, self.other_unit()])

    def function(self, unit: int, head: str, *lines: str) -> None:
        """Defines a function that all files can call."""
        self.declare(f"{head};")
        self.define(unit, f"{self.pick('', 'NOINLINE ')}{head} {braces(*lines)}")

    def argument(self) -> str:
        return self.body.value(1)

    def use(self, value: str) -> str:
        return part(f"sum = sum * 31 + (u32)({value});")

    def mixed(self, steps: list[str]) -> str:
        """Steps that do not depend on each other, in any order, with other statements between them."""
        self.rng.shuffle(steps)
        return braces(*(line for step in steps for line in (part(self.body.repeated(step)), self.body.filler(0.15))))
