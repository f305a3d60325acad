"""Statements of LLVM IR that are valid, but that clang seldom or never writes. They need not be safe to run."""

from collections.abc import Callable

from .exotic_writer import Writer, pointer

Feature = Callable[[Writer], None]


def ordinary(w: Writer) -> None:
    if w.chance(0.5):
        w.keep(w.integer())
    elif w.chance(0.5):
        w.pass_on("i32", w.integer())
    else:
        w.do(f"store i32 {w.integer()}, ptr {w.vary('%p', '@word')}")


def join_arms(w: Writer, source: str, edges: list[str], after: str) -> None:
    """Fills the blocks that a terminator leads to. A phi has an entry for each edge, also for a repeated one."""
    for label in dict.fromkeys(edges):
        w.start(label)
        if w.chance(0.4):
            w.keep(w.emit("phi i32 " + ", ".join([f"[{w.vary('%x', '3')}, {source}]"] * edges.count(label))))
        if w.chance(0.7):
            ordinary(w)
        w.do(f"br label {after}")
    w.start(after)


def label_list(labels: list[str]) -> str:
    return f"[{', '.join(f'label {label}' for label in labels)}]"


def indirect_branch(w: Writer) -> None:
    """Its destinations may be none, or repeat, and only some have their address taken."""
    source, after, *labels = w.labels(w.shape.randint(3, 5))
    edges = w.shape.choices(labels, k=w.shape.choice([0, 1, 2, 2, 3, 5]))
    targets = ["%p", *(f"blockaddress(@SELF, {label})" for label in edges if w.chance(0.5))]
    kind, target = "ptr", w.pick(*targets)
    if w.chance(0.5):
        target = w.emit(f"select i1 {w.condition()}, ptr {target}, ptr {w.pick(*targets, 'null')}")
    if w.chance(0.2):
        kind, target = pointer(1), w.emit(f"addrspacecast ptr {target} to {pointer(1)}")
    w.do(f"br i1 {w.condition()}, label {source}, label {after}" if w.chance(0.5) else f"br label {source}")
    w.start(source)
    w.do(f"indirectbr {kind} {target}, {label_list(edges)}")
    join_arms(w, source, edges, after)


def asm_branch(w: Writer) -> None:
    source, after, usual, *labels = w.labels(w.shape.randint(4, 5))
    edges, result = w.shape.choices([usual, *labels, *labels], k=w.shape.randrange(4)), w.pick("void", "i32")
    constraints = ",".join(["=r"] * (result != "void") + ["r"] + ["!i"] * len(edges))
    w.enter(source)
    call = (f'callbr {result} asm {w.pick("", "sideeffect ")}"", "{constraints}"(i32 {w.integer()}) '
            f"to label {usual} {label_list(edges)}")
    value = w.emit(call) if result != "void" else None
    if not value:
        w.do(call)
    join_arms(w, source, [usual, *edges], after)
    w.keep(value or "1")


def convergent_call(w: Writer) -> None:
    callee, argument = w.module.declare("i32", "@vote", "(i32) convergent"), w.integer()
    w.keep(w.emit(f"call i32 {callee}(i32 {argument}){w.pick('', ' memory(none)')}{w.convergence_bundle()}"))


def preallocated_call(w: Writer) -> None:
    kind = w.pick("i32", "{i32, i32}")
    token = w.emit("call token @llvm.call.preallocated.setup(i32 1)")
    slot = w.emit(f"call ptr @llvm.call.preallocated.arg(token {token}, i32 0) preallocated({kind})")
    w.do(f"store i32 {w.integer()}, ptr {slot}")
    callee = w.module.declare("void", f"@prepared{len(kind)}", f"(ptr preallocated({kind}))")
    w.do(f'call void {callee}(ptr preallocated({kind}) {slot}) ["preallocated"(token {token})]')


def statepoint(w: Writer) -> None:
    w.collects, managed = True, pointer(1)
    callee, live = w.module.declare("i32", "@poll", "()"), w.emit(f"load {managed}, ptr %p")
    token = w.emit(f"call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 {w.vary(*'07')}"
                   f', i32 0, ptr elementtype(i32 ()) {callee}, i32 0, i32 0, i32 0, i32 0) '
                   f'["gc-live"({managed} {live})]')
    if w.chance(0.3):
        w.enter(w.fresh("b"))
    w.keep(w.emit(f"call i32 @llvm.experimental.gc.result.i32(token {token})"))
    moved = w.emit(f"call {managed} @llvm.experimental.gc.relocate.p1(token {token}, i32 0, i32 0)")
    w.do(f"store i32 1, {managed} {moved}")


def error_slot(w: Writer) -> str:
    while len(w.error_slots) < 2:
        w.error_slots.append(w.entry_slot("swifterror ptr"))
    slot = w.vary(*w.error_slots)
    if w.chance(0.7):
        w.do(f"store ptr {w.vary('null', 'null', '%p')}, {w.slot_type} {slot}")
    return slot


def swift_error(w: Writer) -> None:
    slot = error_slot(w)
    if w.chance(0.8):
        callee = w.module.declare("swiftcc void", "@fail", f"({w.slot_type} swifterror)")
        w.do(f"call swiftcc void {callee}({w.slot_type} swifterror {slot})")
    w.keep(w.emit(f"ptrtoint ptr {w.emit(f'load ptr, {w.slot_type} {slot}')} to i32"))


def argument_slot(w: Writer) -> str:
    slot = w.emit(w.alloca("inalloca {i32, i32}"))
    w.do(f"store i32 {w.integer()}, {w.slot_type} {slot}")
    return slot


def inalloca_call(w: Writer) -> None:
    kind = f"{w.slot_type} inalloca({{i32, i32}})"
    saved = w.emit(f"call {w.slot_type} @llvm.stacksave()")
    w.do(f"call void {w.module.declare('void', '@in_place', f'({kind})')}({kind} {argument_slot(w)})")
    w.do(f"call void @llvm.stackrestore({w.slot_type} {saved})")


def address_spaces(w: Writer) -> None:
    """One object under several pointer types, of which some are narrower."""
    space, address = w.shape.choice([(0, "%p"), (1, "@far"), (3, "@near"), (w.module.stack_space, "")])
    address = address or w.entry_slot("[4 x i32]")
    for _ in range(w.shape.randint(1, 3)):
        kind, other = pointer(space), w.shape.choice([1, 3]) if space == 0 else 0
        element = w.emit(f"getelementptr i32, {kind} {address}, i32 {w.vary('0', '1', '%x')}")
        w.do(w.pick(f"store i32 {w.integer()}, {kind} {element}",
                    f"call void @llvm.memset({kind} {address}, i8 0, i32 {w.pick('4', '16')}, i1 false)",
                    f"call void @llvm.memcpy({kind} {address}, ptr @table, i64 {w.pick('4', '16')}, i1 false)"))
        w.keep(w.emit(w.pick(f"load i32, {kind} {element}", f"load i32, {kind} {address}",
                             f"ptrtoint {kind} {element} to i32")))
        space, address = other, w.emit(f"addrspacecast {kind} {address} to {pointer(other)}")


def local_table(w: Writer) -> None:
    count = w.shape.choice([4, 8])
    slot = w.entry_slot(f"[{count} x i32]")
    for i in range(count):
        element = w.emit(f"getelementptr i32, {w.slot_type} {slot}, i32 {i}")
        w.do(f"store i32 {w.pick(*'1359')}, {w.slot_type} {element}")
    element = w.emit(f"getelementptr i32, {w.slot_type} {slot}, i32 {w.vary('%x', '%y')}")
    w.keep(w.emit(f"load i32, {w.slot_type} {element}"))


def late_slot(w: Writer) -> None:
    """An alloca outside the entry block, with lifetime markers that may repeat or be missing."""
    slot = w.emit(w.alloca(w.pick("i32", "[4 x i32]", "i32, i32 %y", "i32, align 64")))
    for _ in range(w.shape.randint(1, 2)):
        w.do(f"call void @llvm.lifetime.start({w.slot_type} {slot})")
        w.do(f"store i32 {w.integer()}, {w.slot_type} {slot}")
        if w.chance(0.5):
            w.pass_on(w.slot_type, slot)
        w.keep(w.emit(f"load i32, {w.slot_type} {slot}"))
        if w.chance(0.8):
            w.do(f"call void @llvm.lifetime.end({w.slot_type} {slot})")


def throwing_call(w: Writer) -> None:
    callee = w.module.declare("void", "@raise", "(i32)")
    w.invoke(w.pick(*[f"void {callee}(i32 {w.integer()})"] * 3, "void @llvm.donothing()",
                    'void asm sideeffect unwind "", ""()'))


def bundles(w: Writer) -> None:
    value, slot = w.integer(), w.vary("%sum", w.entry_slot("i32"))
    w.pass_on("i32", value, " " + w.pick(f'["deopt"(i32 {w.integer()})]', f'["deopt"({w.slot_type} {slot})]',
                                         f'["{w.vary("one", "other")}"(i32 {value}), "empty"()]'))
    fact = w.pick(f'"align"(ptr %p, i64 {w.vary("4", "16")})', '"nonnull"(ptr %p)', '"cold"()',
                  f'"dereferenceable"(ptr %p, i64 {w.vary("4", "8")})', '"separate_storage"(ptr %p, ptr @word)')
    w.do(w.pick(f"call void @llvm.assume(i1 true) [{fact}]", f'call void %p() ["kcfi"(i32 {w.vary(*"12")})]'))


def immediates(w: Writer) -> None:
    """Operands that must stay constants, though twins differ in nothing else."""
    value, flag, digit = w.integer(), w.vary("true", "false"), w.vary(*"0123")
    if w.chance(0.3):
        return w.do(w.pick(f"call void @llvm.prefetch(ptr %p, i32 0, i32 {digit}, i32 1)",
                           f"call void @llvm.memset(ptr %p, i8 0, i64 8, i1 {flag})",
                           f"call void @llvm.ubsantrap(i8 {digit})",
                           f'call void asm sideeffect "", "i"(i32 {digit})'))
    w.keep(w.emit("call i32 @llvm." + w.pick(
        f"{w.pick('ctlz', 'cttz', 'abs')}(i32 {value}, i1 {flag})", f"smul.fix(i32 {value}, i32 %y, i32 {digit})",
        f"objectsize.i32.p0(ptr %p, i1 {flag}, i1 true, i1 false)",
        f"expect.with.probability(i32 {value}, i32 1, double {w.vary('0.5', '0.25')})")))


def scalable_vectors(w: Writer) -> None:
    kind = f"<vscale x {w.pick('2', '4')} x i32>"
    slot = w.entry_slot(w.pick(kind, f"{{{kind}, {kind}}}", "[64 x i32]"))
    vector = w.pick("zeroinitializer", f"splat (i32 {w.vary(*'12')})", w.emit(f"load {kind}, ptr %p"))
    for _ in range(w.shape.randint(1, 3)):
        base = w.pick("ptr %p", f"{w.slot_type} {slot}")
        address = w.emit(f"getelementptr {w.pick(kind, 'i32')}, {base}, i32 {w.vary(*'001')}")
        place = f"{base.rpartition(' ')[0]} {address}"
        w.do(w.pick(f"store {kind} {vector}, {place}", f"store i32 {w.integer()}, {place}"))
        vector = w.emit(w.pick(f"load {kind}, {base}", f"add {kind} {vector}, splat (i32 3)",
                               f"insertelement {kind} {vector}, i32 %x, i32 {w.vary(*'019')}",
                               f"call {kind} @llvm.stepvector()"))
    w.keep(w.emit(w.pick(f"extractelement {kind} {vector}, i32 {w.vary(*'019')}",
                         f"call i32 @llvm.vector.reduce.add({kind} {vector})")))


# Those that LLVM's code generator for a GPU takes as well.
PORTABLE: list[Feature] = [address_spaces, local_table, convergent_call]
FEATURES: list[Feature] = [*PORTABLE, indirect_branch, asm_branch, preallocated_call, statepoint, swift_error,
                           inalloca_call, late_slot, throwing_call, bundles, immediates, scalable_vectors]
