"""Lays weir-cc out for speed: BOLT counts what it runs on the project's own programs, and puts that together.

The result is build/tuned, an installation whose weir-cc gives the same output as that of the build.
"""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

from . import corpus
from .conformance import usable_cores
from .process import Failure, run

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PLACE = BUILD / "layout"
BOLT, MERGE = "/usr/lib/llvm-22/bin/llvm-bolt", "/usr/lib/llvm-22/bin/merge-fdata"

# The benchmark's other ten programs measure the result, and so must not shape it.
PROGRAMS = "^(decnumber|demangle|glm|nanoflann|regex|toml|xxhash)$"
FLAGS = ["-O2", "-O2 -g -Wall -Wextra", "-O3 -fPIC -fvisibility=hidden", "-O2 -MD -MF /dev/null", "-O1 -g", "-O0 -g",
         "-Os -ffunction-sections -fstack-protector-strong", "-O2 -flto", "-O2 -fno-weir"]
# Instrumenting takes BOLT much memory, so the front end and the rest are counted in turn.
SHARES = ["--funcs=.*5clang.*", "--skip-funcs=.*5clang.*"]


def training_commands() -> list[list[str]]:
    """The arguments of each compile. Small files count too, since starting is most of what they cost."""
    commands = []
    for program in corpus.programs(ROOT / "bench/programs", PROGRAMS):
        for source, flags in zip(program.sources, cycle(FLAGS[:2])):
            commands.append([*flags.split(), *program.flags, str(source)])
    for source, flags in zip(sorted(ROOT.glob("tests/cases/[ct]*/*.c*"))[::4], cycle(FLAGS)):
        commands.append([*flags.split(), "-w", *corpus.Program(source).flags, str(source)])
    for flags in ("-O2 -g", "-O1"):
        commands.append([*flags.split(), "-std=c++20", str(ROOT / "examples/spreadsheet.cpp")])
    return commands


def profile(original: Path, share: str, merged: Path) -> Path:
    counts, instrumented = PLACE / "counts", PLACE / "weir-cc-instrumented"
    shutil.rmtree(counts, ignore_errors=True)
    counts.mkdir()
    result = run(BOLT, original, "-o", instrumented, "--instrument", f"--instrumentation-file={counts}/run",
                 "--instrumentation-file-append-pid", share)
    print(f"layout: instrumented a part in {result.peak_mib / 1024:.1f} GiB", flush=True)
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(lambda arguments: run(instrumented, *arguments, "-c", "-o", "/dev/null"), training_commands()))
    run(MERGE, *counts.iterdir(), "-o", merged)
    shutil.rmtree(counts)
    instrumented.unlink()
    return merged


def main() -> None:
    corpus.setup()
    original, tuned = PLACE / "weir-cc-relocatable", BUILD / "tuned"
    counts = PLACE / "profile.fdata"
    run(MERGE, *(profile(original, share, PLACE / f"{i}.fdata") for i, share in enumerate(SHARES)), "-o", counts)
    shutil.rmtree(tuned, ignore_errors=True)
    run("cmake", "--install", BUILD, "--prefix", tuned)
    result = run(BOLT, original, "-o", tuned / "bin/weir-cc", f"--data={counts}", "--reorder-blocks=ext-tsp",
                 "--reorder-functions=cdsort", "--split-functions", "--split-all-cold", "--split-eh", "--use-gnu-stack",
                 "--plt=hot", "--inline-small-functions", "--simplify-rodata-loads")
    print(f"layout: rewritten in {result.peak_mib / 1024:.1f} GiB", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (Failure, FileNotFoundError) as error:
        sys.exit(f"layout: {error}")
