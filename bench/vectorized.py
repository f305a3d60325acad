"""Which loops LLVM vectorizes after Weir, and which after its own simplification."""

import json
import os
import re
import shlex
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .corpus import programs
from .process import run

REMARK = re.compile(r"^(.+:\d+:\d+): remark: (vectorized loop|loop not vectorized: .*?) (?:\(vec|\[-R)", re.M)


@dataclass
class Unit:
    source: Path
    flags: list[str]
    folder: Path = Path()


def units_in(database: Path) -> list[Unit]:
    """Reads a compile_commands.json."""
    units = []
    for entry in json.loads(database.read_text()):
        words = entry.get("arguments") or shlex.split(entry["command"])
        units.append(Unit(Path(entry["file"]), [word for word in words[1:] if word != entry["file"]],
                          Path(entry["directory"])))
    return units


def verdicts_of(compiler: str, unit: Unit, level: str) -> dict[str, str]:
    """By place in the source: why no copy of that loop was vectorized, or nothing if one was."""
    first, *rest = shlex.split(compiler)
    remarks = run("env", "-C", unit.folder, Path(first).absolute() if "/" in first else first, *rest, *unit.flags,
                  f"-O{level}", "-w", "-Rpass=loop-vectorize", "-Rpass-analysis=loop-vectorize", "-c", "-emit-llvm",
                  unit.source, "-o", os.devnull).stderr
    verdicts: dict[str, str] = {}
    for place, text in REMARK.findall(remarks):
        if text == "vectorized loop":
            verdicts[place] = ""
        else:
            verdicts.setdefault(place, text.partition(": ")[2])
    return verdicts


def vectorized(options: Namespace) -> bool:
    """The loops that LLVM vectorizes with only one of the two compilers."""
    if options.database:
        units = [unit for unit in units_in(options.database) if re.search(options.only, str(unit.source))]
    else:
        units = [Unit(source, program.flags) for program in programs(options.programs, options.only)
                 for source in program.sources]

    def compare(unit: Unit) -> tuple[dict[str, str], dict[str, str]]:
        ours, base = (options.cc, "clang-22") if unit.source.suffix == ".c" else (options.cxx, "clang++-22")
        return verdicts_of(ours, unit, options.level), verdicts_of(base, unit, options.level)

    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for ours, base in pool.map(compare, units):
            for place in sorted(ours | base):
                if base.get(place) == "" and ours.get(place):
                    counts["lost"] += 1
                    print(f"{place}: lost: {ours[place]}")
                elif base.get(place) == "":
                    # A loop that is gone, as a fill or unrolled, gets no remark.
                    counts["both" if place in ours else "gone"] += 1
                elif ours.get(place) == "":
                    counts["gained"] += 1
    print(", ".join(f"{counts[key]} {key}" for key in ("both", "gained", "lost", "gone")))
    return True
