"""Program text in which a generator has marked the parts that can go without causing undefined behaviour.

A part may be replaced by its stand-in, or by a part within it that has the same stand-in. The result
need not compile, but if it does, it must be well defined.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field


def part(text: str, stand_in: str = "") -> str:
    return f"«{stand_in}¦{text}»"


def plain(text: str) -> str:
    """The text without its marks."""
    return re.sub("«[^¦]*¦|»", "", text)


@dataclass(eq=False)
class Part:
    stand_in: str
    pieces: list["str | Part"] = field(default_factory=list)

    def __str__(self) -> str:
        return "".join(map(str, self.pieces))

    def children(self) -> list["Part"]:
        return [piece for piece in self.pieces if isinstance(piece, Part) and str(piece) != piece.stand_in]

    def nearest(self, stand_in: str) -> Iterator["Part"]:
        for child in self.children():
            yield from [child] if child.stand_in == stand_in else child.nearest(stand_in)


def parse(text: str) -> Part:
    stack = [Part("")]
    for token in re.split("(«[^¦]*¦|»)", text):
        if token == "»":
            stack.pop()
        elif token.startswith("«"):
            stack.append(Part(token[1:-1]))
            stack[-2].pieces.append(stack[-1])
        else:
            stack[-1].pieces.append(token)
    return stack[0]


def shrink(text: str, fails: Callable[[str], bool]) -> str:
    """The smallest text found that still fails. The largest parts are tried first."""
    root = parse(text)

    def replace(changes: dict[Part, list[str | Part]]) -> bool:
        before = {each: each.pieces for each in changes}
        for each, pieces in changes.items():
            each.pieces = pieces
        if fails(str(root)):
            return True
        for each, pieces in before.items():
            each.pieces = pieces
        return False

    def drop(parts: list[Part]) -> None:
        if parts and not replace({each: [each.stand_in] for each in parts}) and len(parts) > 1:
            drop(parts[len(parts) // 2:])
            drop(parts[:len(parts) // 2])

    size = None
    while size != (size := len(str(root))):
        work = [root]
        while work:
            work.sort(key=lambda each: len(str(each)))
            current = work.pop()
            drop(current.children())
            inner = list(current.nearest(current.stand_in)) if current is not root else []
            if len(inner) <= 3 and any(replace({current: each.pieces}) for each in inner):
                work.append(current)
            else:
                work += current.children()
    return str(root)
