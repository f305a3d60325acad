"""Where the programs come from. A source and a seed always give the same one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

from bench.process import run

from .generators import c_program, exotic_program, ir_program, link_program
from .generators.link_test import HOME, UNITS
from .parts import plain


@dataclass(frozen=True)
class Unit:
    """How one of a program's files is compiled."""

    is_weirs: bool
    lto: tuple[str, ...]


@dataclass(frozen=True)
class Sample:
    text: str  # with the marks of parts.py
    suffix: str
    flags: tuple[str, ...] = ()
    runs: bool = True
    needs_runtime: bool = True
    units: tuple[Unit, ...] = ()  # if there are any, the program is built by weir-cc
    checker: tuple[str, ...] = ("opt-22", "-passes=verify")  # what must accept the output, if it is not run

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


def c_sample(rng: Random, text: str, is_cxx: bool) -> Sample:
    language = ("-Wno-c++11-narrowing",) if is_cxx else ("-std=gnu23", "-fexceptions")
    return Sample(text, ".cpp" if is_cxx else ".c", (*language, *dialect(rng)))


def c(seed: int, place: Path) -> Sample:
    rng = Random(seed)
    return c_sample(rng, c_program.program(rng, is_cxx=False), is_cxx=False)


def cxx(seed: int, place: Path) -> Sample:
    rng = Random(~seed * 3)
    return c_sample(rng, c_program.program(rng, is_cxx=True), is_cxx=True)


def link(seed: int, place: Path) -> Sample:
    rng = Random(f"link {seed}")
    is_cxx = rng.random() < 0.5
    sample = c_sample(rng, link_program.program(rng, is_cxx), is_cxx)
    # Wide vectors need their alignment, and without SSE no function can return a `double`.
    processor = rng.choice([(), ("-march=native",), ("-march=native",), ("-mno-sse",)])
    lto = rng.choice([(), (), (), ("-flto",), ("-flto",), ("-flto=thin",)])
    units = tuple(Unit(i == HOME or rng.random() < 0.5, lto if i == HOME or rng.random() < 0.6 else ())
                  for i in range(UNITS))
    return replace(sample, flags=sample.flags + processor * target()[1].startswith("x86_64"), units=units)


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


def exotic(seed: int, place: Path) -> Sample:
    rng = Random(f"exotic {seed}")
    is_for_gpu = rng.random() < 0.1
    layout, triple = target()
    sample = Sample(exotic_program.program(rng, layout, triple, is_for_gpu), ".ll", runs=False)
    # Only a code generator knows which address spaces can hold what.
    return replace(sample, checker=("llc-22", "-O0", "-mcpu=gfx900")) if is_for_gpu else sample


SOURCES: dict[str, Callable[[int, Path], Sample]] = {
    each.__name__: each for each in (c, cxx, link, ir, csmith, stress, exotic)}
