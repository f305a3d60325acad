"""What -g must keep: the same code as without it, and nearly as much of the variables as clang does."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from bench.conformance import check_all
from bench.corpus import Program, programs
from bench.process import Failure, run

ROOT = Path(__file__).resolve().parent.parent
# The benchmark's programs that need only headers, and compile in seconds.
REAL_PROGRAMS = "^(stb_.*|stl|json|fmt)$"
MIN_COVERAGE = 0.95


def compile_to(output: Path, compiler: str | Path, program: Program, *flags: str) -> Path:
    run(compiler, *flags, *program.flags, "-c", program.main, "-o", output)
    return output


def code_of(object_file: Path) -> bytes:
    return run("llvm-objdump-22", "-dr", object_file).stdout.partition(b"Disassembly")[2]


def instructions_of(bitcode: Path) -> list[bytes]:
    text = run("opt-22", "-strip-debug", "-S", bitcode).stdout
    return [line.partition(b", !")[0] for line in re.findall(rb"^  .*", text, re.M)]


def compile_with_weir(program: Program, level: str, build: Path, place: Path) -> Path:
    """Gives the object with debug information, if its code is that of the one without."""
    compiler = build / "bin" / ("weir-c++" if program.is_cxx else "weir-cc")
    described = compile_to(place / "described.o", compiler, program, level, "-g")
    code = code_of(compile_to(place / "plain.o", compiler, program, level))
    if not code or code != code_of(described):
        # LLVM's code generator has such faults of its own. Weir answers for what goes into it.
        plain, other = (instructions_of(compile_to(place / "ir.bc", compiler, program, level, debug, "-emit-llvm"))
                        for debug in ("-g0", "-g"))
        if not plain or plain != other:
            raise Failure(f"-g changes the code at {level}")
    return described


def coverage_of(object_file: Path) -> float:
    """The share of the bytes in the variables' scopes at which they have a location."""
    sums = json.loads(run("llvm-dwarfdump-22", "--statistics", object_file).stdout)
    return float(sums["sum_all_variables(#bytes in parent scope covered by DW_AT_location)"]
                 / sums["sum_all_variables(#bytes in parent scope)"])


def check_same_code(folder: Path, level: str, build: Path) -> Counter[str]:
    sources = [program for program in programs(folder) if program.main.suffix != ".ll"]
    return check_all(sources, lambda program: program.name,
                     lambda program, place: compile_with_weir(program, level, build, place))


def check_coverage(build: Path, level: str) -> tuple[str, Counter[str]]:
    """Gives each program's coverage over clang's, as text. Their mean counts as one more test."""
    ratios: dict[str, float] = {}

    def measure(program: Program, place: Path) -> None:
        ratios[program.name] = (coverage_of(compile_with_weir(program, level, build, place))
                                / coverage_of(compile_to(place / "clang.o", program.clang, program, level, "-g")))

    counts = check_all(programs(ROOT / "bench/programs", REAL_PROGRAMS), lambda program: program.name, measure)
    mean = geometric_mean(ratios.values()) if ratios else 0
    counts["passed" if mean >= MIN_COVERAGE else "failed"] += 1
    return ", ".join(f"{name} {ratio:.2f}" for name, ratio in [*sorted(ratios.items()), ("mean", mean)]), counts
