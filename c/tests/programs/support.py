"""One installed copy of the C API for all the tests, and ways to build and run programs against it."""

import atexit
import functools
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[2]
GOLDEN = PROJECT / "tests" / "golden"
HEADER = PROJECT / "c" / "include" / "firepack.h"
EXAMPLE = PROJECT / "c" / "examples" / "walk.c"
WARNINGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

SCRATCH = Path(tempfile.mkdtemp(prefix="firepack-c-"))
atexit.register(shutil.rmtree, SCRATCH)


def attempt(*command: str | Path, cwd: Path = SCRATCH, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **variables}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False)


def run(*command: str | Path, cwd: Path = SCRATCH, **variables: str) -> str:
    """Returns the output of a command that must succeed."""
    result = attempt(*command, cwd=cwd, **variables)
    if result.returncode != 0:
        raise AssertionError(f"{command[:12]} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


@functools.cache
def prefix() -> Path:
    """It is moved after it is installed, so every test also shows that it can be."""
    run(PROJECT / "dev", "c-install", "first place")
    return (SCRATCH / "first place").rename(SCRATCH / "moved")


def pkg_config(*arguments: str) -> list[str]:
    return shlex.split(run("pkg-config", *arguments, "firepack", PKG_CONFIG_PATH=str(prefix() / "lib" / "pkgconfig")))


@functools.cache
def sanitized(source: Path) -> Path:
    """Builds a program with AddressSanitizer, which also looks for leaks, and UndefinedBehaviorSanitizer."""
    program = SCRATCH / f"{source.stem}-sanitized"
    flags = ["-std=c99", *WARNINGS, "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-pthread"]
    run("gcc", *flags, source, *pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{prefix()}/lib", "-o", program)
    return program


# A sanitizer exits with 1 unless it is told otherwise, and so would pass for the example refusing a pack.
os.environ.update(ASAN_OPTIONS="exitcode=70:detect_leaks=1", UBSAN_OPTIONS="exitcode=70")
