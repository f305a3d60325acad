"""Makes a failure small, and saves it with the commands that show it."""

import shlex
import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.corpus import UNOPTIMIZED
from bench.process import attempt

from . import spoil
from .builds import BuildTrial
from .parts import plain, shrink
from .recipes import Recipe, Round
from .trial import BACK_ENDS, RUNTIME, SIGNALLED, Fault, Trial, text_of


def cuts(names: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The list without one stretch: long stretches first, and those at the end first."""
    count = len(names)
    sizes = sorted({size for size in (count // 2, count // 4, min(count, 1)) if size}, reverse=True)
    return [names[:max(end - size, 0)] + names[end:] for size in sizes for end in range(count, 0, -size)]


def simpler(recipe: Recipe, passes: list[str]) -> Iterator[Recipe]:
    if recipe.debug:
        yield replace(recipe, debug=False)
    if recipe.preparation:
        yield replace(recipe, preparation=None)
    for i, each in reversed(list(enumerate(recipe.rounds))):
        before, after = recipe.rounds[:i], recipe.rounds[i + 1:]
        if before or after:
            yield replace(recipe, rounds=before + after)
        if each.passes is None:
            rounds = [Round(each.level, ()), *(replace(each, without=tuple(name for name in passes if name not in kept))
                                               for kept in cuts(each.allowed(passes)))]
        else:
            rounds = [replace(each, passes=kept) for kept in cuts(each.passes)]
        for shorter in rounds:
            yield replace(recipe, rounds=(*before, shorter, *after))


class Reduction:
    def __init__(self, trial: Trial, recipe: Recipe, fault: Fault, seconds: float) -> None:
        self.trial, self.recipe, self.fault, self.seconds = trial, recipe, fault, seconds

    def shrink_recipe(self, deadline: float) -> None:
        while shorter := next((each for each in simpler(self.recipe, self.trial.tools.passes)
                               if time.monotonic() < deadline and self.trial.shows(self.fault, each)), None):
            self.recipe = shorter

    def shrink_program(self, deadline: float) -> None:
        def trial_of(text: str) -> Trial:
            return type(self.trial)(self.trial.tools, replace(self.trial.sample, text=text), self.trial.place)

        def fails(text: str) -> bool:
            return time.monotonic() < deadline and trial_of(text).shows(self.fault, self.recipe)

        self.trial = trial_of(shrink(self.trial.sample.text, fails))

    def shrink_module(self, last: Round, folder: Path) -> None:
        """A crash needs no defined behaviour, so llvm-reduce may do as it likes."""
        script, module = self.trial.place / "crashes.sh", folder / "reduced.ll"
        module.write_text(text_of(self.trial.last_input))
        words = max(self.fault.detail.split("; ")[0].split("_"), key=len)
        command = shlex.join([str(self.trial.tools.weir_opt), *last.options(), "-o", "/dev/null"])
        test = "; [ $? -gt 128 ]" if words == SIGNALLED else f" | grep -qF -- {shlex.quote(words)}"
        script.write_text(f'#!/bin/sh\nLLVM_DISABLE_SYMBOLIZATION=1 {command} "$1" 2>&1{test}\n')
        script.chmod(0o755)
        attempt("llvm-reduce-22", f"--test={script}", "--in-place", module, timeout=self.seconds)

    def commands(self) -> Iterator[str]:
        sample, recipe = self.trial.sample, self.recipe
        if sample.suffix != ".ll":
            flags = shlex.join(["-O2", *UNOPTIMIZED, *sample.flags, *["-g"] * recipe.debug])
            yield f"# input.ll is from: clang-22 {flags} -S -emit-llvm program{sample.suffix}"
        if recipe.preparation:
            yield f"# input.ll has been through: opt-22 -passes='{recipe.preparation}'"
        yield " | ".join(["cat input.ll", *(f"weir-opt {shlex.join(each.options())} -S -" for each in recipe.rounds)]
                         ) + " >output.ll"
        if self.fault.kind == "wrong-flag":
            yield f"python3 {shlex.quote(spoil.__file__)} <output.ll >spoiled.ll && mv spoiled.ll output.ll"
        if self.fault.kind == "build":
            yield f"{shlex.join(sample.checker)} output.ll -o /dev/null"
        if self.fault.kind in BACK_ENDS:
            flags = shlex.join([*BACK_ENDS[self.fault.kind], *[RUNTIME.name] * sample.needs_runtime])
            yield f"for each in input output; do clang++-22 -w {flags} $each.ll -o $each && ./$each; done"

    def culprit(self) -> str:
        """A list is minimal, so the fault appears with its last pass. Of a level, the needed passes are known."""
        last = self.recipe.rounds[-1]
        if last.passes is None:
            return f"{last.level} with only {', '.join(last.allowed(self.trial.tools.passes)) or 'lifting'}"
        return last.passes[-1] if last.passes else "lifting or lowering"

    def signature(self) -> str | None:
        """What failures of one cause have in common. Wrong results have nothing, so each is reduced."""
        if self.fault.kind == "debug":
            self.shrink_recipe(time.monotonic() + self.seconds / 4)
            return f"debug in {self.culprit()}"
        return self.fault.message()

    def save_inputs(self, folder: Path) -> None:
        if self.trial.sample.needs_runtime and self.fault.kind in BACK_ENDS:
            shutil.copy(RUNTIME, folder)
        (folder / "input.ll").write_text(text_of(self.trial.input(self.recipe.debug, self.recipe.preparation)))

    def save(self, folder: Path) -> str:
        """Reduces and saves the failure, and gives a line that describes it."""
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"original{self.trial.sample.suffix}").write_text(plain(self.trial.sample.text))
        if self.fault.kind == "crash":
            self.shrink_recipe(time.monotonic() + self.seconds / 4)
        else:
            self.shrink_program(time.monotonic() + self.seconds)
            self.shrink_recipe(time.monotonic() + self.seconds / 2)
        self.fault = self.trial.fault(self.recipe, only=self.fault.kind) or self.fault
        if self.fault.kind == "crash":
            self.shrink_module(self.recipe.rounds[-1], folder)
        shutil.copy(self.trial.source, folder)
        self.save_inputs(folder)
        line = f"{self.fault.kind} in {self.culprit()}: {self.fault.detail}"
        (folder / "reproduce.sh").write_text("\n".join([f"# {line}", *self.commands(), ""]))
        return line


class BuildReduction(Reduction):
    trial: BuildTrial

    def shrink_recipe(self, deadline: float) -> None:
        """Finds the passes that the fault needs. It needs none if it lies in what they fail to do, or at link time."""
        if not self.trial.shows(self.fault, Recipe((Round(self.recipe.rounds[0].level, passes=()),))):
            super().shrink_recipe(deadline)

    def culprit(self) -> str:
        how = self.recipe.rounds[0]
        return super().culprit() if how.without else how.level

    def commands(self) -> Iterator[str]:
        return self.trial.script(self.recipe.rounds[0], RUNTIME.name)

    def save_inputs(self, folder: Path) -> None:
        shutil.copy(RUNTIME, folder)
        for name, text in self.trial.files().items():
            (folder / name).write_text(text)


def reduction_of(trial: Trial, recipe: Recipe, fault: Fault, seconds: float) -> Reduction:
    return (BuildReduction if isinstance(trial, BuildTrial) else Reduction)(trial, recipe, fault, seconds)
