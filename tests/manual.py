"""Runs the examples of the manual against an installed build. As a program, writes their results into the pages."""

import difflib
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import zip_longest
from pathlib import Path

from bench.conformance import check_all
from bench.process import Failure, run

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted((ROOT / "docs").glob("*.md"))
FENCE = re.compile(r"^```(\w*)(.*)\n((?:.*\n)*?)```$", re.M)
TIMEOUT = 300


class Reader:
    """Follows one page from top to bottom in an empty folder, as a user would."""

    def __init__(self, prefix: Path, place: Path) -> None:
        self.place = place
        self.environment = {**os.environ, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        self.comparison: str | None = None
        (place / "examples").symlink_to(ROOT / "examples")

    def shell(self, command: str) -> str:
        result = subprocess.run(["timeout", str(TIMEOUT), "bash", "-o", "pipefail", "-c", command], cwd=self.place,
                                env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True)
        if result.returncode:
            raise Failure(f"'{command}' ended with status {result.returncode}:\n{result.stdout}")
        return result.stdout

    def compare(self, source: str, settings: dict[str, str]) -> str:
        """The result of some passes without the example's own, beside that with it."""
        (self.place / "example.c").write_text(source)
        flags = settings.get("flags", "-Xclang -disable-lifetime-markers")
        self.shell(f"clang-22 --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes {flags} "
                   "-c -emit-llvm example.c")
        after, then = settings.get("after", "simplify,promote,simplify"), settings.get("then", "none")
        level = settings.get("level", "O2")
        view = f"-S | grep -E {shlex.quote(settings['grep'])}" if "grep" in settings else "--emit=rvsdg"
        sides = []
        for name in ("none", settings["pass"]):
            text = self.shell(f"weir-opt --verify-each -{level} example.bc --passes={after},{name},{then} {view}")
            sides.append(re.sub(r"  \[(io|memory|frame|heap|guard) .*\]|^import .*\n", "", text, flags=re.M))
        if sides[0] == sides[1]:
            raise Failure(f"the example of '{settings['pass']}' shows no change")
        passes = f"{after},[{settings['pass']}],{then}".removesuffix(",none")
        heading = f"; -{level} --passes={passes}\n"
        left, right = (f"{title}\n{side}".splitlines() for title, side in zip(("; without", "; with"), sides))
        width = max(map(len, left)) + 4
        if width + max(map(len, right)) > 120:
            return heading + "\n".join([*left, "", *right]) + "\n"
        return heading + "".join(f"{a:{width}}{b}".rstrip() + "\n"
                                 for a, b in zip_longest(left, right, fillvalue=""))

    def block(self, fence: re.Match[str]) -> str:
        """A fenced block as it should read."""
        language, words, body = fence.groups()
        settings = dict(word.split("=", 1) for word in shlex.split(words))
        if self.comparison is not None:
            body, self.comparison = self.comparison, None
        elif "pass" in settings:
            self.comparison = self.compare(body, settings)
        elif "file" in settings:
            (self.place / settings["file"]).write_text(body)
        elif "from" in settings:
            body = (ROOT / settings["from"]).read_text()
        elif language == "console":
            body = "".join(f"$ {command}\n{self.shell(command)}" for command in re.findall(r"^\$ (.*)", body, re.M))
        return f"```{language}{words}\n{body}```"


def check_every_pass_is_shown(prefix: Path, text: str) -> None:
    names = {line.split()[0] for line in run(prefix / "bin/weir-opt", "--list-passes").stdout.decode().splitlines()}
    if missing := names - set(re.findall(r"^```c pass=(\S+)", text, re.M)):
        raise Failure(f"there is no example of {', '.join(sorted(missing))}")


def check_pages(build: Path, updates: bool = False) -> Counter[str]:
    def check(page: Path, place: Path) -> None:
        text = page.read_text()
        fresh = FENCE.sub(Reader(prefix, place).block, text)
        if fresh != text and updates:
            page.write_text(fresh)
        elif fresh != text:
            changes = difflib.unified_diff(text.splitlines(), fresh.splitlines(), lineterm="")
            raise Failure("it differs from what Weir does; if that is right, run ./dev manual\n" + "\n".join(changes))
        if page.name == "examples.md":
            check_every_pass_is_shown(prefix, text)

    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder)
        run("cmake", "--install", build, "--prefix", prefix)
        pages = [page for page in PAGES if re.search(r"^```(console|c pass=)", page.read_text(), re.M)]
        return check_all(pages, lambda page: f"docs/{page.name}", check)


if __name__ == "__main__":
    sys.exit(1 if check_pages(ROOT / "build", updates=True)["failed"] else 0)
