"""Tries one program after another."""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench.conformance import Skip
from bench.process import Failure

from .builds import BuildTrial
from .recipes import Recipe
from .reduce import reduction_of
from .sources import SOURCES
from .trial import Fault, Tools, Trial


def trial_of(tools: Tools, source: str, seed: int, place: Path) -> Trial:
    sample = SOURCES[source](seed, place)
    return (BuildTrial if sample.units else Trial)(tools, sample, place)


def faults(trial: Trial, seed: int, is_quick: bool = False) -> Iterator[tuple[Recipe, Fault]]:
    if trial.sample.runs:
        trial.expected()
    chosen = trial.recipes(seed)
    # Spoiling flags leaves every other wrong result wrong.
    only = ("wrong-after-llvm" if seed % 7 == 0 else "wrong-flag") if is_quick else None
    for recipe in [chosen[seed % 2]] if is_quick else chosen:
        if fault := trial.fault(recipe, only):
            yield recipe, fault


def check(tools: Tools, source: str, seed: int, place: Path) -> None:
    """Fails at the first fault of one program, and reduces nothing."""
    for _, fault in faults(trial_of(tools, source, seed, place), seed):
        raise Failure(f"{fault.kind}: {fault.detail}")


@dataclass
class Campaign:
    tools: Tools
    output: Path
    reduce_seconds: float
    is_quick: bool = False
    functions: int = 0
    programs: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    seen: set[str | None] = field(default_factory=set)
    start: float = field(default_factory=time.monotonic)
    shown: float = field(default_factory=time.monotonic)

    def try_program(self, source: str, seed: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            try:
                outcome = self.outcome(trial_of(self.tools, source, seed, Path(folder)), f"{source}-{seed}", seed)
            except Skip:
                outcome = "skipped"
            except Failure as failure:
                self.say(f"{source}-{seed}: cannot be tried: {failure}")
                outcome = "failed"
        self.programs[source] += 1
        self.outcomes[outcome] += 1
        self.show_progress(seed)

    def outcome(self, trial: Trial, name: str, seed: int) -> str:
        outcome = "passed"
        for recipe, fault in faults(trial, seed, self.is_quick):
            outcome = "failed"
            reduction = reduction_of(trial, recipe, fault, self.reduce_seconds)
            signature = reduction.signature()
            if signature is None or signature not in self.seen:
                self.seen.add(signature)
                self.say(f"{name}: {fault.kind}: {fault.detail}; reducing")
                self.say(f"{self.output / name}: {reduction.save(self.output / name)}")
                break
        self.functions += trial.sample.functions()
        return outcome

    def summary(self) -> str:
        return (", ".join(f"{self.outcomes[word]} {word}" for word in ("passed", "failed", "skipped"))
                + f" ({', '.join(f'{count} {source}' for source, count in self.programs.items())}; "
                + f"{self.functions} functions)")

    def say(self, line: str) -> None:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        print(line, flush=True)

    def show_progress(self, seed: int) -> None:
        now = time.monotonic()
        line = f"{now - self.start:.0f} s, seed {seed}: {self.summary()}"
        if sys.stderr.isatty():
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
        elif now - self.shown > 30:
            self.shown = now
            print(line, file=sys.stderr, flush=True)
