"""Optimizes random programs in random ways, and saves and reduces those that crash Weir or change behaviour."""

import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from itertools import count, islice
from pathlib import Path
from random import randrange

from bench.process import Failure

from .campaign import Campaign
from .parts import plain
from .sources import SOURCES
from .trial import Tools

BUILD = Path(__file__).parent.parent / "build"


def command_line() -> Namespace:
    parser = ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seconds", type=float, metavar="N",
                        help="start no program after this long (default: 60, or no limit with --count)")
    parser.add_argument("--seed", type=int, default=randrange(10**9), metavar="S",
                        help="the first seed (default: a random one)")
    parser.add_argument("--count", type=int, metavar="N", help="stop after this many seeds")
    parser.add_argument("--source", nargs="+", choices=SOURCES, default=list(SOURCES), metavar="NAME",
                        help=f"any of {', '.join(SOURCES)} (default: all)")
    parser.add_argument("--build", type=Path, default=BUILD, metavar="FOLDER", help="the folder with bin/ and lib/")
    parser.add_argument("--output", type=Path, default=BUILD / "fuzz", metavar="FOLDER",
                        help="where failures go (default: build/fuzz)")
    parser.add_argument("--reduce-seconds", type=float, default=120, metavar="N",
                        help="how long to shrink each failing program (default: 120)")
    parser.add_argument("--quick", action="store_true", help="try more programs, each with one recipe and one check")
    parser.add_argument("--print", action="store_true", help="only print the first program")
    options = parser.parse_args()
    if options.seed < 0 or (options.count is not None and options.count < 1):
        parser.error("--seed must be at least 0, and --count at least 1")
    options.source = list(dict.fromkeys(options.source))
    if options.seconds is None:
        options.seconds = float("inf") if options.count else 60
    return options


def main(options: Namespace, place: Path) -> int:
    if options.print:
        print(plain(SOURCES[options.source[0]](options.seed, place).text), end="")
        return 0
    campaign = Campaign(Tools.of(options.build, place), options.output, options.reduce_seconds, options.quick)
    campaign.say(f"starting at seed {options.seed}")
    try:
        for seed, source in ((seed, source) for seed in islice(count(options.seed), options.count)
                             for source in options.source):
            campaign.try_program(source, seed)
            if time.monotonic() - campaign.start > options.seconds:
                break
    except KeyboardInterrupt:
        campaign.say(f"interrupted: {campaign.summary()}")
        return 130
    campaign.say(campaign.summary())
    return 1 if campaign.outcomes["failed"] or not campaign.outcomes["passed"] else 0


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder:
            sys.exit(main(command_line(), Path(folder)))
    except (Failure, OSError) as error:
        sys.exit(f"fuzz: {error}")
