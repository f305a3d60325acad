"""Runs the test suites against a build, and ends with the line `N passed, N failed`."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench.conformance import Subject, check_all, check_cases, usable_cores
from bench.scaling import measure
from bench.shapes import SHAPES
from fuzz import campaign
from fuzz.trial import Tools

from .debug_info import check_coverage, check_same_code
from .manual import check_pages
from .targets import AARCH64, BIG_ENDIAN, X86_32, check_on

TESTS = Path(__file__).parent
LIT = "/usr/lib/llvm-22/bin/lit"


class CaseRun(NamedTuple):
    folder: str
    options: str | None  # for weir-opt alone; None compiles with weir-cc
    may_miss: int  # how many cases may fall short of their AT-MOST lines
    level: str = "2"


CASE_RUNS = [
    CaseRun("traps", None, may_miss=0),
    CaseRun("traps", "-O2", may_miss=0),
    CaseRun("traps", "-O3", may_miss=0),
    CaseRun("traps", "--passes=shuffle", may_miss=0),
    CaseRun("traps", "-Oz", may_miss=0),
    CaseRun("traps", "-O3 --shuffle-each", may_miss=0),
    CaseRun("traps", "-O3 --bisect-limit=150", may_miss=0),
    CaseRun("traps", "--passes=single-exit", may_miss=0),
    CaseRun("traps", "--passes=single-exit,thread", may_miss=0),
    *(CaseRun("laws", None, may_miss=0, level=level) for level in "123sz"),
    CaseRun("core", "-O2", may_miss=0),
    CaseRun("lost", None, may_miss=0),
    CaseRun("missed", None, may_miss=6),
    CaseRun("missed", None, may_miss=8, level="3"),
]
TARGET_RUNS = [
    (AARCH64, "traps", "-O2"),
    (AARCH64, "laws", "-Oz"),
    (X86_32, "traps", "-O2"),
    (X86_32, "traps", "-O3"),
    (BIG_ENDIAN, "traps", "-O2"),
    (BIG_ENDIAN, "missed", "-O3"),
]
SHAPE_SIZE = 40
RANDOM_SEEDS: dict[str, Sequence[int]] = {
    "ir": range(10), "c": range(5), "cxx": range(5), "stress": range(20),
    # Each of these makes a program that breaks with another law.
    "link": [0, 2, 7, 10, 11, 12, 19, 20, 23, 24, 25, 26, 27, 54, 180, 283],
    "exotic": [*range(17), 21, 23, 31, 63, 70, 93, 100, 182, 203, 387, 399],
}

# A suite yields a title and the counts of outcomes for each of its runs.
Runs = Iterator[tuple[str, Counter[str]]]


def weir_opt(build: Path, options: str) -> list[str]:
    return [str(build / "bin/weir-opt"), *options.split(), "--verify-each"]


def tally(status: int, output: str, verdicts: list[bool]) -> Counter[str]:
    """Counts a framework's verdicts. Its output is shown only if something failed."""
    counts = Counter("passed" if verdict else "failed" for verdict in verdicts)
    if status or not verdicts:
        print(output, flush=True)
        counts["failed"] = max(counts["failed"], 1)
    return counts


def run_framework(command: Callable[[Path], list[str]], verdicts: Callable[[Any], list[bool]]) -> Counter[str]:
    """Runs a framework that writes a JSON report."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        result = subprocess.run(command(report), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        found = verdicts(json.loads(report.read_text())) if report.exists() else []
    return tally(result.returncode, result.stdout.decode(errors="replace"), found)


def unit(build: Path) -> Runs:
    yield "unit", run_framework(
        lambda report: [str(build / "bin/weir-unit-tests"), "--gtest_brief=1", f"--gtest_output=json:{report}"],
        lambda report: ["failures" not in test for suite in report["testsuites"] for test in suite["testsuite"]])


def lit_verdicts(report: Any) -> list[bool]:
    for test in report["tests"]:
        if test["code"] == "UNSUPPORTED":
            print(f"{test['name']}: skipped. {test['output']}", flush=True)
    return [test["code"] == "PASS" for test in report["tests"] if test["code"] != "UNSUPPORTED"]


def run_lit(build: Path, folder: str) -> Counter[str]:
    return run_framework(
        lambda report: [LIT, "-sv", f"-j{usable_cores()}", f"-Dbuild={build}", "-o", str(report), str(TESTS / folder)],
        lit_verdicts)


def lit(build: Path) -> Runs:
    yield "lit", run_lit(build, "lit")


def builds(build: Path) -> Runs:
    yield "builds", run_lit(build, "builds")


def viewer(build: Path) -> Runs:
    result = subprocess.run(["node", "--test-reporter=tap", TESTS / "viewer/viewer.test.js"], text=True,
                            env={**os.environ, "WEIR_BUILD": str(build)}, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT)
    yield "viewer", tally(result.returncode, result.stdout,
                          [word == "ok" for word in re.findall(r"^(ok|not ok) \d", result.stdout, re.M)])


def manual(build: Path) -> Runs:
    yield "manual", check_pages(build)


def debug(build: Path) -> Runs:
    for folder, level in (("traps", "-O2"), ("core", "-Os"), ("missed", "-O3")):
        yield f"cases/{folder}, weir-cc {level} -g", check_same_code(TESTS / "cases" / folder, level, build)
    for level in ("-O2", "-Og"):
        ratios, counts = check_coverage(build, level)
        yield f"variable coverage at {level} over clang's ({ratios})", counts


def targets(build: Path) -> Runs:
    for target, folder, level in TARGET_RUNS:
        counts = check_on(target, TESTS / "cases" / folder, level, build)
        yield f"cases/{folder}, weir-cc {level} for {target.triple} ({counts['skipped']} do not apply)", counts


def cases(build: Path) -> Runs:
    cc, cxx = (shlex.quote(str(build / "bin" / name)) for name in ("weir-cc", "weir-c++"))
    for folder, options, may_miss, level in CASE_RUNS:
        subject = Subject(options and shlex.join(weir_opt(build, options)), level, cc, cxx)
        counts = check_cases(TESTS / "cases" / folder, subject, lists_misses=may_miss == 0)
        missed = counts["missed"]
        counts.update(passed=min(missed, may_miss), failed=max(missed - may_miss, 0))
        title = f"cases/{folder}, " + (f"weir-opt {options}" if options else f"weir-cc -O{level}")
        yield title + (f" ({missed} miss a bound, {may_miss} may)" if missed or may_miss else ""), counts


def shapes(build: Path) -> Runs:
    for options in ("--passes=none", "-O2"):
        tool = weir_opt(build, options)
        yield f"shapes, weir-opt {options}", check_all(
            list(SHAPES), str, lambda shape, place: measure(shape, SHAPE_SIZE, tool, place))


def random(build: Path) -> Runs:
    with tempfile.TemporaryDirectory() as folder:
        tools = Tools.of(build, Path(folder))
        for source, seeds in RANDOM_SEEDS.items():
            yield f"random, {source}", check_all(
                seeds, lambda seed: f"./dev fuzz --source {source} --seed {seed} --count 1",
                lambda seed, place: campaign.check(tools, source, seed, place))


def summary(counts: Counter[str]) -> str:
    return f"{counts['passed']} passed, {counts['failed']} failed"


def main() -> int:
    suites = {suite.__name__: suite for suite in (unit, lit, cases, shapes, random, builds, debug, targets,
                                                  viewer, manual)}
    parser = ArgumentParser(prog="./dev test", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)} (default: all)")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build", help="the folder with bin/ and lib/")
    options = parser.parse_args()
    for name in options.suites:
        if name not in suites:
            parser.error(f"unknown suite '{name}'; choose from {', '.join(suites)}")

    total: Counter[str] = Counter()
    for name in options.suites or suites:
        for title, counts in suites[name](options.build.resolve()):
            print(f"{title}: {summary(counts)}", flush=True)
            total += counts
    print(summary(total))
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FileNotFoundError as error:
        sys.exit(f"tests: {error}")
