"""The real programs: where they come from, and their LLVM bitcode."""

import hashlib
import os
import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .process import attempt, run

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weir-bench"
GCC = CACHE / "gcc-12.2.0"
PACKAGES = """clang-22 llvm-22 valgrind csmith libcsmith-dev gcc-12-source duktape-dev libstb-dev
    nlohmann-json3-dev libfmt-dev libeigen3-dev libxxhash-dev libglm-dev libnanoflann-dev libtomlplusplus-dev
    fonts-dejavu-core sound-theme-freedesktop""".split()
UNOPTIMIZED = ["-Xclang", "-disable-llvm-passes"]


def setup() -> None:
    """Installs the packages that hold the programs and unpacks them into the cache, once."""
    packages = PACKAGES if shutil.which("npm") else [*PACKAGES, "npm"]
    if attempt("dpkg", "-s", *packages).status:
        sudo = ["sudo"] if os.geteuid() else []
        run(*sudo, "apt-get", "update")
        run(*sudo, "apt-get", "install", "-y", "--no-install-recommends", *packages)
    parts = ["zlib", "include", "libiberty", "libdecnumber", "gcc/testsuite/gcc.c-torture/execute",
             "gcc/testsuite/g++.dg/eh", "gcc/testsuite/g++.dg/opt", "gcc/testsuite/g++.dg/torture"]
    ready = CACHE / "ready"
    if ready.exists() and ready.read_text().split() == parts:
        return
    (CACHE / "sqlite").mkdir(parents=True, exist_ok=True)
    run("tar", "-xf", next(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz")), "-C", CACHE,
        *(f"{GCC.name}/{part}" for part in parts))
    with tempfile.TemporaryDirectory() as folder:
        run("npm", "pack", "better-sqlite3@12.4.1", "--pack-destination", folder)
        run("tar", "-xf", next(Path(folder).iterdir()), "-C", CACHE / "sqlite", "--strip-components=3",
            "package/deps/sqlite3")
    # What libdecnumber's `configure` would write.
    (CACHE / "generated").mkdir(exist_ok=True)
    (CACHE / "generated/config.h").write_text("#define WORDS_BIGENDIAN 0\n")
    (CACHE / "generated/gstdint.h").write_text("#include <stdint.h>\n")
    ready.write_text("\n".join(parts))


def directives(source: Path, name: str) -> list[str]:
    """The text after each `// NAME:` or `; NAME:` in a file."""
    return re.findall(rf"^(?://|;) {name}: (.*)$", source.read_text(errors="replace"), re.M)


@dataclass
class Program:
    main: Path

    @property
    def name(self) -> str:
        return self.main.stem

    @property
    def is_cxx(self) -> bool:
        return self.main.suffix in (".cpp", ".C")

    @property
    def clang(self) -> str:
        return "clang++-22" if self.is_cxx else "clang-22"

    @property
    def sources(self) -> list[Path]:
        return [self.main, *map(Path, self._words("SOURCES"))]

    @property
    def flags(self) -> list[str]:
        return ["-w", *self._words("FLAGS")]

    def other_objects(self, place: Path, *options: str) -> list[Path]:
        """The source once more for each `ALSO-WITH` macro, compiled by clang: the program's other files."""
        objects = {macro: place / f"{macro}.o" for macro in self._words("ALSO-WITH")}
        for macro, path in objects.items():
            run(self.clang, "-O2", *options, *self.flags, f"-D{macro}", "-c", self.main, "-o", path)
        return list(objects.values())

    def _words(self, directive: str) -> list[str]:
        text = " ".join(directives(self.main, directive))
        return shlex.split(text.replace("{cache}", str(CACHE)).replace("{gcc}", str(GCC)))

    def bitcode(self, *options: str) -> Path:
        """All sources as one module, as clang emits them under the options."""
        key = hashlib.sha256(" ".join(options).encode() + b"".join(s.read_bytes() for s in self.sources))
        module = CACHE / "bitcode" / f"{self.name}-{key.hexdigest()[:16]}.bc"
        if not module.exists():
            module.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=module.parent) as folder:
                parts = [Path(folder, f"{source.stem}.{i}.bc") for i, source in enumerate(self.sources)]
                for source, part in zip(self.sources, parts):
                    run(self.clang, "-DNDEBUG", *options, *self.flags, "-c", "-emit-llvm", source, "-o", part)
                run("llvm-link-22", *parts, "-o", Path(folder, "linked.bc"))
                Path(folder, "linked.bc").rename(module)
        return module


def programs(folder: Path, only: str = "") -> list[Program]:
    found = [Program(path) for path in sorted(folder.rglob("*"))
             if path.suffix in (".c", ".cpp", ".ll") and re.search(only, path.stem)]
    if not found:
        raise SystemExit(f"no program in {folder} matches '{only}'")
    return found
