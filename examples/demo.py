"""Compiles spreadsheet.cpp with Weir, with clang and with -fno-weir, runs the programs, and compares time and size."""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.process import Failure, run
from bench.quality import text_bytes

SOURCE = "examples/spreadsheet.cpp"
FLAGS = ["-O2", "-std=c++20"]
ROUNDS = 3


@dataclass
class Result:
    seconds: float
    size: int
    printed: str


def try_compiler(*compiler: str) -> Result:
    print("$", *compiler, *FLAGS, "-c", SOURCE, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        code, program = Path(folder, "example.o"), Path(folder, "example")
        seconds = min(run(*compiler, *FLAGS, "-c", SOURCE, "-o", code).seconds for _ in range(ROUNDS))
        run(*compiler, code, "-o", program)
        return Result(seconds, text_bytes([code]), run(program, timeout=60).stdout.decode())


def main() -> None:
    weir, clang = try_compiler("build/bin/weir-c++"), try_compiler("clang++-22")
    without = try_compiler("build/bin/weir-c++", "-fno-weir")
    if weir.printed != clang.printed:
        raise Failure(f"the programs differ. Weir's prints:\n{weir.printed}\nclang's prints:\n{clang.printed}")
    print(f"\nBoth programs print:\n\n{weir.printed}")
    print(f"{'':32}{'Weir':>8}{'clang':>8}{'ratio':>8}{'-fno-weir':>12}{'ratio':>8}")
    for title, field, digits in ((f"compile time (CPU s, best of {ROUNDS})", "seconds", 2),
                                 (".text (bytes)", "size", 0)):
        ours, theirs, plain = (getattr(result, field) for result in (weir, clang, without))
        print(f"{title:32}{ours:8.{digits}f}{theirs:8.{digits}f}{ours / theirs:8.2f}"
              f"{plain:12.{digits}f}{ours / plain:8.2f}")


if __name__ == "__main__":
    try:
        main()
    except (Failure, FileNotFoundError) as error:
        sys.exit(f"demo: {error}")
