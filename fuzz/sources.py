"""Where the programs come from. A source and a seed always give the same one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from bench.process import run

from .generators import c_program, ir_program
from .parts import plain


@dataclass(frozen=True)
class Sample:
    text: str  # with the marks of parts.py
    suffix: str
    flags: tuple[str, ...] = ()
    runs: bool = True
    needs_runtime: bool = True

    def functions(self) -> int:
        """How many the generator made up."""
        head = r"^(?:define .*|.* [fg][\d_]+\(.*\) \{|static .* func_\d+\(.*\))$"
        return len(re.findall(head, plain(self.text), re.M))


@cache
def target() -> list[str]:
    """The host's data layout and triple."""
    empty = run("clang-22", "-S", "-emit-llvm", "-xc", "/dev/null", "-o", "-").stdout.decode()
    return re.findall(r'^target \w+ = "(.*)"', empty, re.M)


def dialect(rng: Random) -> tuple[str, ...]:
    return tuple(flag for flag in ("-fno-strict-aliasing", "-fwrapv", "-fno-finite-loops") if rng.random() < 0.15)


def c(seed: int, place: Path) -> Sample:
    rng = Random(seed)
    return Sample(c_program.program(rng, is_cxx=False), ".c", ("-std=gnu23", "-fexceptions", *dialect(rng)))


def cxx(seed: int, place: Path) -> Sample:
    rng = Random(~seed * 3)
    return Sample(c_program.program(rng, is_cxx=True), ".cpp", ("-Wno-c++11-narrowing", *dialect(rng)))


def ir(seed: int, place: Path) -> Sample:
    return Sample(ir_program.program(Random(seed), *target()), ".ll")


def csmith(seed: int, place: Path) -> Sample:
    rng = Random(seed)
    # With fewer of its features, more of a program can be optimized.
    left_out = [f"--no-{each}" for each in ("volatiles", "bitfields", "unions") if rng.random() < 0.3]
    # Csmith leaves a file in its working folder.
    text = run("env", "-C", place, "csmith", "--seed", str(seed), "--max-funcs", str(rng.choice([2, 3, 5, 10])),
               *left_out).stdout.decode()
    # It reads one member of a union through a pointer after writing another.
    aliasing = () if "--no-unions" in left_out else ("-fno-strict-aliasing",)
    return Sample(text, ".c", ("-I/usr/include/csmith", *aliasing), needs_runtime=False)


def stress(seed: int, place: Path) -> Sample:
    size = Random(seed).choice([30, 100, 300, 1000])
    return Sample(run("llvm-stress-22", f"-seed={seed}", f"-size={size}").stdout.decode(), ".ll", runs=False)


SOURCES: dict[str, Callable[[int, Path], Sample]] = {each.__name__: each for each in (c, cxx, ir, csmith, stress)}
