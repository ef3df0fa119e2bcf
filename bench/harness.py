"""Runs the pipeline and its peers side by side, on the same work in the same run.

Prints a table, and writes the same rows as JSON. A benchmark whose peer or model is absent is listed as not run, with
what to do about it, and makes the exit status 1. A missed target does not.
"""

import argparse
import importlib
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = HERE.parent / "target"
Command = Sequence[str | Path]


class Unavailable(Exception):
    """Something that a benchmark needs is absent or has failed."""


@dataclass
class Row:
    work: str
    measure: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    # Each bounds `ratio` where there is a peer, and `ours` where there is none.
    at_most: float | None = None
    at_least: float | None = None
    # Whether `ratio` is theirs / ours, as for "N times faster", rather than ours / theirs.
    speedup: bool = False

    @property
    def ratio(self) -> float | None:
        if self.theirs is None:
            return None
        return self.theirs / self.ours if self.speedup else self.ours / self.theirs

    @property
    def met(self) -> bool | None:
        value = self.ours if self.ratio is None else self.ratio
        if self.at_most is not None:
            return value <= self.at_most
        return None if self.at_least is None else value >= self.at_least

    def cells(self) -> list[str]:
        times = "" if self.ratio is None else "x faster" if self.speedup else "x"
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        return [
            self.work,
            self.measure,
            f"{self.ours:.4g}",
            "" if self.theirs is None else f"{self.theirs:.4g} ({self.peer})",
            "" if self.ratio is None else f"{self.ratio:.3g}{times}",
            "".join(f"{words} {bound:g}{times}" for words, bound in bounds if bound is not None),
            {None: "", True: "met", False: "MISSED"}[self.met],
        ]


@dataclass
class Cost:
    cpu_s: float
    wall_s: float
    # Never less than this script's own, about 15 MB, which a new process starts from.
    peak_mb: float


def cost_of(*commands: Command) -> Cost:
    """Runs the commands one after another."""
    total = Cost(0.0, 0.0, 0.0)
    for command in commands:
        with tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            process = subprocess.Popen(command, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            total.wall_s += time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                log.seek(0)
                raise Unavailable(f"{Path(command[0]).name} failed: {log.read().decode(errors='replace')[-400:]}")
        total.cpu_s += usage.ru_utime + usage.ru_stime
        total.peak_mb = max(total.peak_mb, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    return total


def side_by_side(rounds: int, *contenders: Callable[[], Cost]) -> list[Cost]:
    """The medians of each. They take turns, so that a change in the machine's load meets them all."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(cost.cpu_s for cost in costs),
            statistics.median(cost.wall_s for cost in costs),
            statistics.median(cost.peak_mb for cost in costs),
        )
        for costs in zip(*results, strict=True)
    ]


@dataclass
class Context:
    bin: Path
    peers: Path
    models: Path | None
    rounds: int
    # Removed after each benchmark.
    scratch: Path

    def program(self, name: str) -> Path:
        """One of ours."""
        if not (self.bin / name).is_file():
            raise Unavailable(f"{name} is not in {self.bin}; run: cargo build --release")
        return self.bin / name

    def peer(self, name: str, how_to_get: str) -> Path:
        found = shutil.which(name, path=self.peers / "bin") or shutil.which(name)
        if found is None:
            raise Unavailable(f"{name} is neither in {self.peers / 'bin'} nor on the PATH; {how_to_get}")
        return Path(found)

    def model(self, file_name: str) -> Path:
        found = sorted(self.models.rglob(file_name)) if self.models else []
        if not found:
            raise Unavailable(f"{file_name}, a public sample model, must be somewhere below --models")
        return found[0]


Benchmark = Callable[[Context], Iterator[Row]]


def find_benchmarks() -> tuple[dict[str, Benchmark], set[str]]:
    """Each cook*.py and play*.py may have BENCHMARKS, by name, and ON_REQUEST, the names too heavy to run unasked."""
    benchmarks: dict[str, Benchmark] = {}
    on_request: set[str] = set()
    for path in sorted([*HERE.glob("cook*.py"), *HERE.glob("play*.py")]):
        module = importlib.import_module(path.stem)
        benchmarks |= getattr(module, "BENCHMARKS", {})
        on_request |= set(getattr(module, "ON_REQUEST", ()))
    return benchmarks, on_request


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def table(rows: list[Row]) -> str:
    lines = [["Work", "Measure", "Ours", "Peer", "Ratio", "Target", ""], *(row.cells() for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def main() -> int:
    benchmarks, on_request = find_benchmarks()
    usual = [name for name in benchmarks if name not in on_request]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(usual)}; also: {' '.join(sorted(on_request))}")
    parser.add_argument("--bin", type=Path, default=TARGET / "release", help="the folder with our programs")
    parser.add_argument("--peers", type=Path, default=TARGET / "peers", help="peers are in its bin/, or on the PATH")
    parser.add_argument("--models", type=Path, default=os.environ.get("BENCH_MODELS"), help="Khronos sample models")
    parser.add_argument("--rounds", type=int, default=7, help="the runs that each median of short work is taken from")
    parser.add_argument("--json", type=Path, default=TARGET / "bench.json", help="where to write the rows")
    options = parser.parse_args()
    if unknown := set(options.names) - set(benchmarks):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")

    rows: list[Row] = []
    not_run: dict[str, str] = {}
    for name in options.names or usual:
        print(f"measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            folders = options.bin.resolve(), options.peers.resolve(), options.models
            try:
                rows.extend(benchmarks[name](Context(*folders, options.rounds, Path(scratch))))
            except Unavailable as cause:
                not_run[name] = str(cause)

    print(table(rows))
    for name, reason in not_run.items():
        print(f"NOT RUN: {name}: {reason}")
    report = {
        "machine": {"system": platform.platform(), "cores": cores()},
        "rows": [asdict(row) | {"ratio": row.ratio, "met": row.met} for row in rows],
        "not_run": not_run,
    }
    options.json.parent.mkdir(parents=True, exist_ok=True)
    options.json.write_text(json.dumps(report, indent=2) + "\n")
    print(f"The same as JSON: {options.json}")
    return 1 if not_run else 0
