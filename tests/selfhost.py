"""Builds Weir with weir-c++, runs the tests on that build, and compares the bitcode that the two builds emit."""

import json
import shlex
import shutil
import subprocess
import sys
from operator import itemgetter
from pathlib import Path

from bench.conformance import check_all, usable_cores
from bench.process import Failure, run

ROOT = Path(__file__).resolve().parent.parent
FIRST, SECOND = ROOT / "build", ROOT / "build-selfhost"


def build_second() -> None:
    # Afresh, since ninja does not know that the compiler has changed.
    shutil.rmtree(SECOND, ignore_errors=True)
    subprocess.run(["cmake", "--preset", "release", "-B", SECOND, f"-DCMAKE_C_COMPILER={FIRST / 'bin/weir-cc'}",
                    f"-DCMAKE_CXX_COMPILER={FIRST / 'bin/weir-c++'}"], cwd=ROOT, check=True)
    subprocess.run(["ninja", "-C", SECOND, f"-j{usable_cores()}", "all", "weir-unit-tests"], check=True)


def compare(entry: dict[str, str], place: Path) -> None:
    """Compiles one of Weir's own sources with each build's compiler. The flags are those of the second's making."""
    for build in (FIRST, SECOND):
        run(build / "bin/weir-c++", *shlex.split(entry["command"])[1:], "-emit-llvm", "-o", place / build.name)
    if (place / FIRST.name).read_bytes() != (place / SECOND.name).read_bytes():
        raise Failure("the two builds emit different bitcode")


def main() -> int:
    build_second()
    tests = subprocess.run([sys.executable, "-m", "tests", "--build", SECOND], cwd=ROOT)
    entries = json.loads((SECOND / "compile_commands.json").read_text())
    counts = check_all([entry for entry in entries if Path(entry["file"]).is_relative_to(ROOT / "src/weir")],
                       itemgetter("file"), compare)
    print(f"selfhost: the tests {'failed' if tests.returncode else 'passed'}; the bitcode is the same for "
          f"{counts['passed']} of {counts.total()} sources")
    return 1 if tests.returncode or counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"selfhost: {error}")
