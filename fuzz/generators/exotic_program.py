"""Modules that put a few of `exotic_features.py` where passes copy, move and merge code. They are not run."""

from dataclasses import dataclass
from random import Random

from ..parts import part
from . import exotic_features as features
from .exotic_debug import DebugInfo
from .exotic_features import Feature
from .exotic_writer import FUNCLETS, Module, Writer, pointer

GROUPS = 4
GLOBALS = """\
@word = global i32 0
@table = internal constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@far = internal addrspace(1) global [4 x i32] zeroinitializer
@near = addrspace(3) global [4 x i32] undef
"""
GPU = 'target triple = "amdgcn-amd-amdhsa"'


@dataclass(frozen=True)
class Signature:
    """Each function takes two integers and a pointer, and some a last parameter of an odd kind."""

    name: str
    last_type: str = ""
    last_attribute: str = ""

    @property
    def last(self) -> str:
        return f"{self.last_type} {self.last_attribute}".strip()

    def call(self, callee: str, x: str, y: str, last: str) -> str:
        return f"i32 {callee}(i32 {x}, i32 {y}, ptr %p{f', {self.last} {last}' if self.last else ''})"


class Function(Writer):
    def __init__(self, module: Module, shape: Random, details: Random, kinds: list[Feature], own: Signature,
                 callees: list[Signature]) -> None:
        super().__init__(module, shape, details)
        self.kinds, self.own, self.callees = kinds, own, callees
        if "swifterror" in own.last:
            self.error_slots.append("%last")
        elif own.last_attribute:
            self.keep(self.emit(f"load i32, {own.last_type} %last"))
            if self.chance(0.5):
                self.do(f"store i32 %y, {own.last_type} %last")
        if self.is_controlled:
            self.token = "%entered"
            self.entry.append("\n  %entered = call token @llvm.experimental.convergence.entry()")

    def statements(self, depth: int) -> None:
        for _ in range(self.shape.randint(1, 2)):
            with self.droppable():
                if depth and self.chance(0.65):
                    self.shape.choice([self.twins, self.twins, self.flagged, self.loop, self.tangle])(depth - 1)
                elif self.callees and self.chance(0.35):
                    self.call()
                else:
                    self.shape.choice([*self.kinds * 2, features.ordinary])(self)

    def twins(self, depth: int) -> None:
        after, *arms = self.labels(self.shape.choice([3, 3, 4]))
        cases = " ".join(f"i32 {i}, label {arm}" for i, arm in enumerate(arms[1:]))
        self.do(f"br i1 {self.condition()}, label {arms[0]}, label {arms[1]}" if len(arms) == 2 else
                f"switch i32 {self.integer()}, label {arms[0]} [{cases}]")
        state, differs = self.shape.getstate(), self.details.choice(["first", "last", "nowhere"])
        for i, arm in enumerate(arms):
            self.start(arm)
            self.shape.setstate(state)
            mark = f"store volatile i32 {i}, ptr @word" if i else "fence seq_cst"
            if differs == "first":
                self.do(mark)
            self.statements(depth)
            if differs == "last":
                self.do(mark)
            self.do(f"br label {after}")
        self.start(after)

    def flagged(self, depth: int) -> None:
        """A branch whose outcome an earlier one decides, with statements between that threading would copy."""
        first, middle, second, after = self.labels(4)
        slot = self.entry_slot("i1")
        self.do(f"store i1 false, {self.slot_type} {slot}")
        self.do(f"br i1 {self.condition()}, label {first}, label {middle}")
        self.start(first)
        features.ordinary(self)
        self.do(f"store i1 true, {self.slot_type} {slot}")
        self.enter(middle)
        self.statements(0)
        self.do(f"br i1 {self.emit(f'load i1, {self.slot_type} {slot}')}, label {second}, label {after}")
        self.start(second)
        self.statements(depth)
        self.enter(after)

    def loop(self, depth: int) -> None:
        (head, body, after), counter = self.labels(3), f"{self.slot_type} {self.entry_slot('i32')}"
        self.do(f"store i32 0, {counter}")
        self.enter(head)
        heart = self.token and self.emit("call token @llvm.experimental.convergence.loop() "
                                         f'["convergencectrl"(token {self.token})]')
        turn = self.emit(f"load i32, {counter}")
        self.do(f"store i32 {self.emit(f'add i32 {turn}, 1')}, {counter}")
        again = self.emit(f"icmp ult i32 {turn}, {self.pick('1', '2', '3', '%x', '%y')}")
        self.do(f"br i1 {again}, label {body}, label {after}")
        self.start(body)
        with self.using_token(heart):
            self.statements(depth)
        self.do(f"br label {head}")
        self.start(after)

    def tangle(self, depth: int) -> None:
        """A loop with two entries. No token from outside may be used in it."""
        left, right, after = self.labels(3)
        self.do(f"br i1 {self.condition()}, label {left}, label {right}")
        for label, other in ((left, right), (right, left)):
            self.start(label)
            with self.using_token(None):
                self.statements(depth // 2)
            self.do(f"br i1 {self.condition()}, label {other}, label {after}")
        self.start(after)

    def last_argument(self, callee: Signature) -> str:
        if "swifterror" in callee.last:
            return features.error_slot(self)
        if "inalloca" in callee.last:
            return features.argument_slot(self)
        return self.emit(f"load {callee.last_type}, ptr %p") if callee.last else ""

    def call(self) -> None:
        callee = self.shape.choice(self.callees)
        target, is_direct = callee.name, self.chance(0.7)
        if not is_direct:
            slot = f"{self.slot_type} {self.entry_slot('ptr')}"
            self.do(f"store ptr {callee.name}, {slot}")
            target = self.emit(f"load ptr, {slot}")
        call = callee.call(target, self.integer(), self.integer(), self.last_argument(callee))
        if self.module.is_convergent:
            call += f" convergent{self.convergence_bundle()}"
        elif features.bundles in self.kinds:
            call += self.pick("", ' ["deopt"(i32 %x)]', ' ["one"(ptr %p)]')
        if self.module.personality and self.chance(0.6):
            self.invoke(call)
        else:
            self.keep(self.emit(f"call {call}", needs_location=is_direct))

    def leave(self, may_jump: bool) -> None:
        result = self.emit(f"load i32, {self.slot_type} %sum")
        if may_jump and not self.module.is_convergent and self.chance(0.5):
            callee = self.shape.choice([each for each in (self.own, *self.callees) if each.last == self.own.last])
            jump, stay = self.labels(2)
            self.do(f"br i1 {self.condition()}, label {jump}, label {stay}")
            self.start(jump)
            call = callee.call(callee.name, result, "%x", "%last")
            self.do(f"ret i32 {self.emit(f'musttail call {call}', needs_location=True)}")
            self.start(stay)
        self.do(f"ret i32 {result}")

    def text(self, linkage: str, attributes: str) -> str:
        module = self.module
        head = [f"define {linkage}{self.own.call(self.own.name, '%x', '%y', '%last')}", attributes,
                "convergent" * module.is_convergent, 'gc "statepoint-example"' * self.collects,
                f"personality ptr {module.personality}" if module.personality else "",
                f"!dbg {self.scope}" if self.scope else "", "{"]
        start = ["\nstart:", *self.entry, f"\n  %sum = {self.alloca('i32')}",
                 f"\n  store i32 %x, {self.slot_type} %sum"]
        return " ".join(filter(None, head)) + "".join(start + self.lines).replace("@SELF", self.own.name) + "\n}\n"


def last_parameters(module: Module, kinds: list[Feature]) -> list[tuple[str, str]]:
    slot = pointer(module.stack_space)
    by_feature: dict[Feature, list[tuple[str, str]]] = {
        features.swift_error: [(slot, "swifterror")],
        features.inalloca_call: [(slot, "inalloca({i32, i32})")],
        features.address_spaces: [(kind, "byval([4 x i32])") for kind in (slot, pointer(1))],
        features.scalable_vectors: [("<vscale x 4 x i32>", "")]}
    return [("", ""), *(last for kind in kinds for last in by_feature.get(kind, []))]


def group(rng: Random, module: Module, kinds: list[Feature], n: int, may_jump: bool) -> str:
    """Small internal callees, and callers that are twins of each other."""
    callees: list[Signature] = []

    def function(own: Signature, shape: int, depth: int, linkage: str) -> str:
        made = Function(module, Random(shape), rng, kinds, own, callees)
        if rng.random() < 0.5:
            made.do(f"store volatile i32 {rng.randrange(9)}, ptr {rng.choice(['%p', '@word'])}")
        made.statements(depth)
        made.leave(may_jump)
        return part(made.text(linkage, rng.choice(["", "", "", "", "alwaysinline", "noinline", "minsize optsize"])))

    text = ""
    for i in range(rng.randrange(4)):
        callee = Signature(f"@g{n}_{i}", *rng.choice(last_parameters(module, kinds)))
        text += function(callee, rng.getrandbits(32), rng.choice([0, 0, 1]), "internal ")
        callees.append(callee)
    shape, depth, last = rng.getrandbits(32), rng.choice([1, 2, 3]), rng.choice(last_parameters(module, kinds))
    return text + "".join(function(Signature(f"@f{n}_{i}", *last), shape, depth, "")
                          for i in range(rng.choice([1, 2, 4])))


def program(rng: Random, layout: str, triple: str, is_for_gpu: bool) -> str:
    kinds = rng.sample(features.PORTABLE if is_for_gpu else features.FEATURES, rng.choice([1, 2, 2, 3]))
    stack_space = 5 if is_for_gpu or rng.random() < 0.2 else 0
    personality = rng.choice(["@__gxx_personality_v0", "@other_personality", FUNCLETS])
    module = Module(DebugInfo(rng), stack_space, personality if features.throwing_call in kinds else None,
                    is_convergent=features.convergent_call in kinds)
    module.declare("i32", personality, "(...)")
    may_jump = not is_for_gpu and rng.random() < 0.3
    functions = "".join(part(group(rng, module, kinds, n, may_jump)) for n in range(GROUPS))
    host = f'target datalayout = "{layout}-p3:32:32-A{stack_space}"\ntarget triple = "{triple}"'
    target = GPU if is_for_gpu else host
    return f"{target}\n{GLOBALS}{''.join(module.declarations.values())}{functions}{module.debug.text()}"
