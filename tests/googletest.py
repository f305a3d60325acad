"""Builds GoogleTest and its own tests with clang and with Weir. Weir must pass each test that clang passes."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from bench.conformance import usable_cores

SOURCES = Path("/usr/src/googletest")
TOOLS = Path(__file__).resolve().parent.parent / "build/bin"


class Outcome(NamedTuple):
    cpu_seconds: float
    passed: set[str]
    failed: set[str]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def try_with(cc: str | Path, cxx: str | Path, place: Path) -> Outcome:
    jobs, report = f"-j{usable_cores()}", place / "report.xml"
    # GoogleTest asks for -Werror, and is older than some of clang's warnings.
    subprocess.run(["cmake", "-G", "Ninja", "-S", SOURCES, "-B", place, "--log-level=ERROR", "-Wno-dev",
                    "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON", "-DCMAKE_CXX_FLAGS=-O2 -w"],
                   env=os.environ | {"CC": str(cc), "CXX": str(cxx)}, check=True)
    start = children_seconds()
    subprocess.run(["ninja", "-C", place, "--quiet", jobs], check=True)
    seconds = children_seconds() - start
    subprocess.run(["ctest", "--test-dir", place, "--quiet", "--timeout", "600", jobs, "--output-junit", report])
    statuses = {test.attrib["name"]: test.attrib["status"] for test in ElementTree.parse(report).iter("testcase")}
    passed = {name for name, status in statuses.items() if status == "run"}
    return Outcome(seconds, passed, statuses.keys() - passed)


def measure(name: str, cc: str | Path, cxx: str | Path) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        outcome = try_with(cc, cxx, Path(folder))
    print(f"{name}: built in {outcome.cpu_seconds:.0f} CPU seconds; {len(outcome.passed)} passed, "
          f"{len(outcome.failed)} failed", *sorted(outcome.failed), flush=True)
    return outcome


def main() -> int:
    weir = measure("Weir", TOOLS / "weir-cc", TOOLS / "weir-c++")
    clang = measure("clang", "clang-22", "clang++-22")
    lost = sorted(clang.passed - weir.passed)
    print(f"googletest: Weir passes {len(clang.passed & weir.passed)} of the {len(clang.passed)} tests that clang "
          "passes", *(["but not:", *lost] if lost else []))
    return 1 if lost or not clang.passed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"googletest: {error}")
