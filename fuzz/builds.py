"""Builds a program of several files with weir-cc, as a user would, and compares it with clang's build."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from random import Random

from bench.conformance import Skip
from bench.process import Failure, Run, attempt

from .generators.link_stack import STACK_KIB
from .recipes import LEVELS, Recipe, Round, level_of
from .trial import PROGRAM_SECONDS, REFERENCE_SECONDS, TOOL_SECONDS, Fault, Trial, crash_of, difference

UNOPTIMIZED_STACK_KIB = 64 * STACK_KIB
REFERENCE = Round("-O0")


class BuildTrial(Trial):
    """Of a recipe, it takes only the level and the passes that are left out. An empty list leaves out all."""

    def recipes(self, seed: int) -> list[Recipe]:
        other = Random(f"recipes {seed}").choice([level for level in LEVELS if level != level_of(seed)])
        return [Recipe((Round(level),)) for level in (level_of(seed), other)]

    def files(self) -> dict[str, str]:
        """Each file has a name of its own, as ThinLTO tells static symbols apart by it."""
        return {f"unit{i}{self.sample.suffix}": f'#define UNIT {i}\n#include "{self.source.name}"\n'
                for i in range(len(self.sample.units))}

    def build_commands(self, how: Round, weir: str | None, runtime: str) -> Iterator[list[str]]:
        """`weir` comes before the names of Weir's drivers. Without it, clang does everything."""
        cc, cxx = "clang-22", "clang++-22"
        weir_cc, weir_cxx = (cc, cxx) if weir is None else (f"{weir}weir-cc", f"{weir}weir-c++")
        without = [name for name in self.tools.passes if name in how.without or how.passes == ()]
        switches = ["-fweir-verify-each", *[f"-fweir-without={','.join(without)}"] * bool(without)]
        objects = []
        for name, unit in zip(self.files(), self.sample.units):
            compiler = [weir_cc, *switches] if unit.is_weirs and weir is not None else [cc]
            objects.append(str(Path(name).with_suffix(".o")))
            yield [*compiler, how.level, "-w", *self.sample.flags, *unit.lto, "-c", name, "-o", objects[-1]]
        yield [weir_cxx, how.level, *self.sample.units[0].lto, "-fuse-ld=lld", "-Wl,--threads=1", *objects, runtime,
               "-o", "program"]

    def run_command(self, how: Round) -> str:
        return f"ulimit -s {UNOPTIMIZED_STACK_KIB if how == REFERENCE else STACK_KIB} && exec ./program"

    def outcome(self, how: Round, uses_weir: bool, seconds: float = PROGRAM_SECONDS) -> Run | Fault:
        for name, text in self.files().items():
            (self.place / name).write_text(text)
        weir = f"{self.tools.weir_opt.parent}/" if uses_weir else None
        for command in self.build_commands(how, weir, str(self.tools.runtime)):
            if fault := crash_of(attempt("env", "-C", self.place, *command, timeout=TOOL_SECONDS)):
                return Fault("build", fault.detail)
        return attempt("env", "-C", self.place, "sh", "-c", self.run_command(how), timeout=seconds)

    def expected(self) -> Run:
        outcome = self.reference or self.outcome(REFERENCE, uses_weir=False, seconds=REFERENCE_SECONDS)
        if isinstance(outcome, Fault):
            raise Failure(f"clang-22: {outcome.detail}")
        if outcome.status:
            raise Skip
        self.reference = outcome
        return outcome

    def fault_of(self, how: Round, uses_weir: bool) -> Fault | None:
        expected, outcome = self.expected(), self.outcome(how, uses_weir)
        if isinstance(outcome, Fault):
            return outcome
        detail = difference(expected, outcome)
        return Fault("wrong", detail) if detail else None

    def fault(self, recipe: Recipe, only: str | None = None) -> Fault | None:
        fault = self.fault_of(recipe.rounds[0], uses_weir=True)
        if fault and self.fault_of(recipe.rounds[0], uses_weir=False):
            raise Skip
        return fault

    def script(self, how: Round, runtime: str) -> Iterator[str]:
        """Builds and runs the program with clang, and then with Weir."""
        yield f"clang++-22 -O2 -fno-strict-aliasing -c {runtime} -o runtime.o"
        for weir, output in ((None, "expected.txt"), ("", "actual.txt")):
            yield "rm -f program unit*.o"
            yield from map(shlex.join, self.build_commands(how, weir, "runtime.o"))
            yield f"({self.run_command(how)}) >{output}"
        yield "diff expected.txt actual.txt"
