"""Writes a function of LLVM IR line by line, for the statements of `exotic_features.py`.

A statement starts in the current block, may add blocks, and leaves one open. It passes on a result only
through the slot `%sum`, so statements can be put anywhere.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

from ..parts import part
from .exotic_debug import DebugInfo

FUNCLETS = "@__CxxFrameHandler3"


@dataclass
class Module:
    """What all functions of a module agree on."""

    debug: DebugInfo
    stack_space: int
    personality: str | None
    is_convergent: bool
    declarations: dict[str, str] = field(default_factory=dict)  # by name

    def declare(self, result: str, name: str, rest: str) -> str:
        self.declarations[name] = f"declare {result} {name}{rest}\n"
        return name


def pointer(space: int) -> str:
    return f"ptr addrspace({space})" if space else "ptr"


class Writer:
    """`shape` decides what is written, and `details` only operands. So equal `shape`s give twins."""

    def __init__(self, module: Module, shape: Random, details: Random) -> None:
        self.module, self.shape, self.details = module, shape, details
        self.slot_type = pointer(module.stack_space)
        self.scope = module.debug.subprogram(details)
        self.entry: list[str] = []
        self.lines: list[str] = []
        self.count = 0
        self.token: str | None = None  # of convergence, if one may be used here
        self.is_controlled = module.is_convergent and shape.random() < 0.7
        self.pad_type = details.choice(["{ptr, i32}", "{ptr, i32}", "i64", "{ptr, i64}", "ptr"])
        self.error_slots: list[str] = []
        self.collects = False

    def chance(self, share: float) -> bool:
        return self.shape.random() < share

    def pick(self, *choices: str) -> str:
        return self.shape.choice(choices)

    def vary(self, *choices: str) -> str:
        """A choice in which twins may differ."""
        usual = self.pick(*choices)
        return self.details.choice(choices) if self.details.random() < 0.5 else usual

    def fresh(self, stem: str = "v") -> str:
        self.count += 1
        return f"%{stem}{self.count}"

    def labels(self, count: int) -> list[str]:
        return [self.fresh("b") for _ in range(count)]

    def start(self, label: str) -> None:
        self.lines.append(f"\n{label[1:]}:")

    def enter(self, label: str) -> None:
        self.do(f"br label {label}")
        self.start(label)

    def do(self, instruction: str, needs_location: bool = False) -> None:
        self.lines.append(f"\n  {instruction}{self.module.debug.attachment(self.details, self.scope, needs_location)}")

    def emit(self, instruction: str, needs_location: bool = False) -> str:
        name = self.fresh()
        self.do(f"{name} = {instruction}", needs_location)
        return name

    def alloca(self, what: str) -> str:
        return f"alloca {what}, addrspace({self.module.stack_space})"

    def entry_slot(self, what: str) -> str:
        name = self.fresh("slot")
        self.entry.append(f"\n  {name} = {self.alloca(what)}")
        return name

    def integer(self) -> str:
        return self.emit(f"load i32, {self.slot_type} %sum") if self.chance(0.4) else self.vary("%x", "%y", "1", "2")

    def condition(self) -> str:
        return self.emit(f"icmp {self.pick('eq', 'ult', 'sgt')} i32 {self.integer()}, {self.vary('0', '5', '%y')}")

    def keep(self, value: str) -> None:
        total = self.emit(f"{self.pick('add', 'xor', 'mul')} i32 {self.emit(f'load i32, {self.slot_type} %sum')}, "
                          f"{value}")
        self.do(f"store i32 {total}, {self.slot_type} %sum")
        self.lines.append(self.module.debug.record(self.details, self.scope, f"i32 {total}"))

    def pass_on(self, kind: str, value: str, bundles: str = "") -> None:
        """Gives a value to a function that is only declared."""
        name = "@use." + "".join(filter(str.isalnum, kind))
        self.do(f"call void {self.module.declare('void', name, f'({kind})')}({kind} {value}){bundles}")

    def convergence_bundle(self) -> str:
        """For a convergent call that comes next."""
        if not self.is_controlled:
            return ""
        anchors = self.chance(0.5) or not self.token
        token = self.emit("call token @llvm.experimental.convergence.anchor()") if anchors else self.token
        return f' ["convergencectrl"(token {token})]'

    @contextmanager
    def using_token(self, token: str | None) -> Iterator[None]:
        outer, self.token = self.token, token
        yield
        self.token = outer

    @contextmanager
    def droppable(self) -> Iterator[None]:
        first = len(self.lines)
        yield
        self.lines[first:] = [part("".join(self.lines[first:]))]

    def invoke(self, call: str) -> None:
        """`call` is what follows the instruction's name. Without a personality it is a plain call."""
        if not self.module.personality:
            return self.do(f"call {call}", needs_location=True)
        pad, after = self.labels(2)
        self.do(f"invoke {call} to label {after} unwind label {pad}", needs_location=True)
        self.start(pad)
        (self.funclet if self.module.personality == FUNCLETS else self.landing_pad)(after)
        self.start(after)

    def landing_pad(self, after: str) -> None:
        clauses = self.vary("cleanup", "catch ptr null", "catch ptr @word", "filter [0 x ptr] zeroinitializer",
                            "cleanup catch ptr @word")
        landed = self.emit(f"landingpad {self.pad_type} {clauses}")
        if self.chance(0.4):
            self.pass_on(self.pad_type, landed)
        if self.chance(0.3):
            self.keep(self.emit("call i32 @llvm.eh.typeid.for(ptr @word)"))
        self.do(self.pick(f"resume {self.pad_type} {landed}", f"br label {after}"))

    def funclet(self, after: str) -> None:
        if self.chance(0.5):
            token = self.emit("cleanuppad within none []")
            end = f"cleanupret from {token} unwind to caller"
        else:
            handler = self.fresh("b")
            switch = self.emit(f"catchswitch within none [label {handler}] unwind to caller")
            self.start(handler)
            token = self.emit(f"catchpad within {switch} [ptr null, i32 64, ptr null]")
            end = f"catchret from {token} to label {after}"
        self.pass_on("i32", self.integer(), f' ["funclet"(token {token})]')
        self.do(end)
