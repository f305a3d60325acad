"""Builds Weir with AddressSanitizer, UBSan and LLVM's assertions, and runs the tests of its own code on that build."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from bench.conformance import usable_cores
from bench.process import run

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-sanitize"
SUITES = ["unit", "lit", "cases", "shapes", "random"]
# LLVM's library is not instrumented, and so does not undo what its inline functions poison. Exiting frees nothing.
OPTIONS = "detect_leaks=0:allow_user_poisoning=0:detect_container_overflow=0:abort_on_error=1"


def wrap_hosts(runtime: Path) -> None:
    """A program that loads the plugin must have started with the sanitizer's library."""
    for name in ("clang", "clang++", "opt"):
        host = shlex.quote(shutil.which(f"{name}-22") or name)
        for wrapper in (BUILD / "bin" / name, BUILD / "bin" / f"{name}-22"):
            wrapper.write_text("#!/bin/sh\n"
                               f'case "$*" in *-plugin*) export LD_PRELOAD={shlex.quote(str(runtime))};; esac\n'
                               f'exec {host} "$@"\n')
            wrapper.chmod(0o755)


def main() -> int:
    folder = Path(run("clang-22", "-print-resource-dir").stdout.decode().strip())
    runtime = next(folder.rglob(f"libclang_rt.asan-{os.uname().machine}.so"))
    subprocess.run(["cmake", "--preset", "sanitize", f"-DCMAKE_BUILD_RPATH={runtime.parent}"], cwd=ROOT, check=True)
    environment = os.environ | {"ASAN_OPTIONS": OPTIONS, "PATH": f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["ninja", "-C", BUILD, f"-j{usable_cores()}", "all", "weir-unit-tests"], check=True)
    wrap_hosts(runtime)
    return subprocess.run([sys.executable, "-m", "tests", "--build", BUILD, *(sys.argv[1:] or SUITES)], cwd=ROOT,
                          env=environment).returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"sanitize: {error}")
