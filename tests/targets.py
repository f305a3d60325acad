"""Compiles the cases for other machines, and runs them under QEMU."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from bench.conformance import Skip, check_all
from bench.corpus import Program, programs
from bench.process import Failure, run


class Target(NamedTuple):
    triple: str
    emulator: str


AARCH64 = Target("aarch64-linux-gnu", "qemu-aarch64")
X86_32 = Target("i686-linux-gnu", "qemu-i386")
BIG_ENDIAN = Target("s390x-linux-gnu", "qemu-s390x")


def check_on(target: Target, folder: Path, level: str, build: Path) -> Counter[str]:
    """A case that also fails with clang does not apply to the target."""

    def exercise(compiler: str | Path, program: Program, place: Path) -> None:
        option = f"--target={target.triple}"
        run(compiler, option, "--ld-path=ld.lld-22", level, *program.flags, program.main,
            *program.other_objects(place, option), "-lm", "-o", place / "program", timeout=120)
        run(target.emulator, "-L", f"/usr/{target.triple}", "-E", f"LD_LIBRARY_PATH=/usr/{target.triple}/lib",
            place / "program", timeout=60)

    def check(program: Program, place: Path) -> None:
        try:
            exercise(build / "bin" / ("weir-c++" if program.is_cxx else "weir-cc"), program, place)
        except Failure:
            try:
                exercise(program.clang, program, place)
            except Failure:
                raise Skip from None
            raise

    counts = check_all(programs(folder), lambda program: f"{program.name} on {target.triple}", check)
    if counts["skipped"] > counts["passed"] // 4:
        print(f"{target.triple}: clang fails too many cases; is {target.emulator} or a library missing?", flush=True)
        counts["failed"] += counts.pop("skipped")
    return counts
