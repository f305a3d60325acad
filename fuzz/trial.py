"""Optimizes one program, and tells whether anything went wrong."""

import re
import signal
from dataclasses import dataclass
from pathlib import Path
from random import Random

from bench.conformance import AS_IT_IS, Skip
from bench.corpus import UNOPTIMIZED
from bench.process import Failure, Run, attempt, run

from .parts import plain
from .recipes import Recipe, Round, level_of, random_recipe
from .sources import Sample
from .spoil import spoil

RUNTIME = Path(__file__).with_name("runtime.cpp")
# The optimized program gets far longer than the reference, so that a busy machine raises no false alarm.
REFERENCE_SECONDS, PROGRAM_SECONDS, TOOL_SECONDS = 0.5, 10, 60
RANDOM_RECIPES = 2
SIGNALLED = "killed by a signal"
BACK_ENDS = {"wrong": AS_IT_IS, "wrong-flag": AS_IT_IS, "wrong-after-llvm": ["-O2"]}


@dataclass(frozen=True)
class Fault:
    kind: str  # crash, build, debug or a key of BACK_ENDS
    detail: str

    def message(self) -> str | None:
        """What a tool said, if one failed."""
        return self.detail if self.kind in ("crash", "build") else None

    def is_like(self, other: "Fault | None") -> bool:
        return other is not None and self.kind == other.kind and self.message() == other.message()


@dataclass(frozen=True)
class Tools:
    weir_opt: Path
    runtime: Path
    passes: list[str]

    @staticmethod
    def of(build: Path, place: Path) -> "Tools":
        weir_opt, runtime = build.resolve() / "bin/weir-opt", place / "runtime.o"
        listing = run(weir_opt, "--list-passes").stdout.decode()
        run("clang++-22", "-O2", "-fno-strict-aliasing", "-c", RUNTIME, "-o", runtime)
        return Tools(weir_opt, runtime, [line.split()[0] for line in listing.splitlines()])


def crash_of(result: Run) -> Fault | None:
    """Describes a crash without the names, numbers and places that differ from one input to the next."""
    if result.status == 0:
        return None
    if result.status == -signal.SIGKILL:
        return Fault("crash", "does not end")
    found = re.findall(r"error: .*|LLVM ERROR: .*|Assertion .*|Running Weir's pass '[^']*'", result.stderr)
    frames = re.findall(r"/src/weir/(\S+\.cpp)", result.stderr)
    text = re.sub(r", \S+:\d+.*", "", "; ".join([*(found[:2] or [SIGNALLED]), *frames[:1]]))
    return Fault("crash", re.sub(r"[%@][\w.]+|(?<=function )'[^']*'|'/[^']*'|0x\w+|\d+", "_", text)[:160])


def text_of(module: Path) -> str:
    return module.read_text() if module.suffix == ".ll" else run("llvm-dis-22", module, "-o", "-").stdout.decode()


def difference(expected: Run, actual: Run) -> str | None:
    for wanted, got in zip(expected.stdout.splitlines(), actual.stdout.splitlines()):
        if wanted != got:
            return f"prints '{got.decode(errors='replace')}', not '{wanted.decode()}'"
    if actual.status or actual.stdout != expected.stdout:
        return f"ends with status {actual.status} after {len(actual.stdout.splitlines())} lines"
    return None


class Trial:
    """Raises `Skip` if the program itself is of no use, and `Failure` if it does not compile."""

    def __init__(self, tools: Tools, sample: Sample, place: Path) -> None:
        self.tools, self.sample, self.place = tools, sample, place
        self.source = place / f"program{sample.suffix}"
        self.source.write_text(plain(sample.text))
        self.inputs: dict[tuple[bool, str | None], Path] = {}
        self.reference: Run | None = None
        self.last_input = self.source

    def recipes(self, seed: int) -> list[Recipe]:
        rng = Random(f"recipes {seed}")
        return [Recipe((Round(level_of(seed)),)),
                *(random_recipe(rng, self.tools.passes) for _ in range(RANDOM_RECIPES))]

    def input(self, debug: bool = False, preparation: str | None = None) -> Path:
        if (debug, preparation) in self.inputs:
            return self.inputs[debug, preparation]
        module = self.place / f"input{len(self.inputs)}{'g' * debug}{'p' * bool(preparation)}.bc"
        if preparation:
            if attempt("opt-22", f"-passes={preparation}", self.input(debug), "-o", module, timeout=60).status:
                return self.input(debug)
        elif self.sample.suffix != ".ll":
            run("clang-22", "-O2", *UNOPTIMIZED, "-w", *self.sample.flags, *["-g"] * debug, "-c", "-emit-llvm",
                self.source, "-o", module)
        elif debug:
            # It fails on some scalable types.
            if attempt("opt-22", "-passes=debugify", self.source, "-o", module).status:
                return self.input()
        else:
            run("opt-22", "-passes=verify", self.source, "-o", module)
            # LLVM's tools drop broken debug information as they read it, and Weir is to see it.
            module = module if self.sample.runs else self.source
        self.inputs[debug, preparation] = module
        return module

    def execute(self, module: Path, kind: str | None, seconds: float = PROGRAM_SECONDS) -> Run:
        # The quicker -O0 will do for what a front end wrote.
        program, flags = self.place / "program", BACK_ENDS[kind] if kind else ["-O0"]
        if kind == "wrong-flag":
            text, module = text_of(module), self.place / "spoiled.ll"
            module.write_text(spoil(text))
        runtime = [self.tools.runtime] * self.sample.needs_runtime
        built = attempt("clang++-22", "-w", "-fuse-ld=lld", *flags, module, *runtime, "-o", program, timeout=120)
        return built if built.status else attempt(program, timeout=seconds)

    def expected(self) -> Run:
        kind = "wrong" if self.sample.suffix == ".ll" else None
        self.reference = self.reference or self.execute(self.input(), kind, REFERENCE_SECONDS)
        if self.reference.status:
            raise Skip
        return self.reference

    def optimize(self, module: Path, rounds: tuple[Round, ...], stem: str) -> Path | Fault:
        for i, each in enumerate(rounds):
            self.last_input, module = module, self.place / f"{stem}{i}.bc"
            result = attempt(self.tools.weir_opt, *each.options(), self.last_input, "-o", module, timeout=TOOL_SECONDS)
            if fault := crash_of(result):
                return fault
        return module

    def stripped(self, module: Path) -> Path:
        bare = module.with_suffix(".stripped.bc")
        run("opt-22", "-strip-debug", module, "-o", bare)
        return bare

    def code(self, module: Path) -> list[str]:
        """The instructions, without metadata and comments."""
        text = run("opt-22", "-strip-debug", "-S", module).stdout.decode()
        bodies = "\n".join(re.findall(r"^define .*?^}", text, re.M | re.S))
        return re.sub(r",? ![\w.]+ !\d+| *;.*| #\d+|!\d+", "", bodies).splitlines()

    def debug_fault(self, module: Path, optimized: Path, rounds: tuple[Round, ...]) -> Fault | None:
        other = self.optimize(self.stripped(module), rounds, "bare")
        if isinstance(other, Fault):
            return other
        for with_debug, without in zip(self.code(optimized), self.code(other)):
            if with_debug != without:
                return Fault("debug", f"-g turns '{without.strip()}' into '{with_debug.strip()}'")
        return None

    def blames_back_end(self, module: Path) -> bool:
        """Whether the module is still right after LLVM's own passes, and so goes wrong only in its code generator."""
        further = self.place / "further.bc"
        run("clang-22", "-w", "-O2", "-c", "-emit-llvm", module, "-o", further)
        return not difference(self.expected(), self.execute(further, "wrong"))

    def rejection(self, module: Path) -> Fault | None:
        """What LLVM has against a module that is not run."""
        result = attempt(*self.sample.checker, module, "-o", "/dev/null", timeout=TOOL_SECONDS)
        if "invalid debug info" in result.stderr:
            return Fault("build", "invalid debug information")
        fault = crash_of(result)
        return fault and Fault("build", fault.detail)

    def fault(self, recipe: Recipe, only: str | None = None) -> Fault | None:
        """The first fault that the recipe shows. `only` skips the checks for other kinds."""
        module = self.input(recipe.debug, recipe.preparation)
        optimized = self.optimize(module, recipe.rounds, "output")
        if isinstance(optimized, Fault):
            return optimized
        if not self.sample.runs and only in (None, "build") and (rejection := self.rejection(optimized)):
            if self.rejection(module):
                raise Skip
            return rejection
        if recipe.debug:
            # At -O0, LLVM 22 puts reloads before a landing pad's label if a debug value comes first.
            optimized = self.stripped(optimized)
        for kind in BACK_ENDS:
            if self.sample.runs and only in (None, kind):
                detail = difference(self.expected(), self.execute(optimized, kind))
                # If it also goes wrong without Weir, the fault is LLVM's or the generator's.
                if detail and (difference(self.expected(), self.execute(module, kind))
                               or (kind == "wrong-after-llvm" and self.blames_back_end(optimized))):
                    raise Skip
                if detail:
                    return Fault(kind, detail)
        # Debug records take part in a shuffle, and so change its order.
        if recipe.debug and only in (None, "debug") and not any(each.shuffles() for each in recipe.rounds):
            return self.debug_fault(module, optimized, recipe.rounds)
        return None

    def shows(self, fault: Fault, recipe: Recipe) -> bool:
        try:
            return fault.is_like(self.fault(recipe, only=fault.kind))
        except (Skip, Failure):
            return False
