"""Playing: 1920 x 1080 with 4 samples and no shadows, beside Bevy. The targets of `play-*` are for a real GPU."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import HERE, Benchmark, Command, Context, Cost, Row, cost_of

Report = dict[str, Any]


def report_of(context: Context, command: Command) -> tuple[Report, Cost]:
    printed = context.scratch / "report.json"
    cost = cost_of(["sh", "-c", 'exec "$@" >"$0"', printed, *command])
    return json.loads(printed.read_text()), cost


def cooked(context: Context, model: str) -> Path:
    pack = context.scratch / f"{model}.pack"
    cost_of([context.program("firecook"), context.model(model), "-o", pack, "--no-cache", "--no-config"])
    return pack


def play(context: Context, pack: Path, frames: int, *flags: str) -> tuple[Report, Cost]:
    settings = ["--size", "1920x1080", "--msaa", "4", "--no-shadows", "--json", "--benchmark", str(frames)]
    return report_of(context, [context.program("fireplay"), pack, *settings, *flags])


def bevy_on(context: Context, source: Path, frames: int, *flags: str) -> Report:
    peer = context.peer("bevy-peer", f"run: cargo install --path {HERE / 'bevy-peer'} --root {context.peers}")
    return report_of(context, [peer, source, "--frames", str(frames), *flags])[0]


def bevy(context: Context, model: str, frames: int, *flags: str) -> Report:
    return bevy_on(context, context.model(model), frames, *flags)


def best_of_bevy(context: Context, frames: int, *flags: str) -> Report:
    """With its culling on the CPU or on the GPU, whichever gives the shorter frame."""
    both = [bevy(context, "AnimatedCube.gltf", frames, *flags, *culling) for culling in ([], ["--gpu-cull"])]
    return min(both, key=lambda report: report["frame_ms_median"])


def start_up(context: Context) -> tuple[dict[str, float], float]:
    """Our median times, and Bevy's first frame. A round that is not counted warms the drivers' caches."""
    pack = cooked(context, "DamagedHelmet.gltf")
    # From the front and as close as Bevy's camera.
    camera = ["--eye", "0,0,3.3", "--target", "0,0,-0.19"]
    rounds = [
        (play(context, pack, 1, *camera)[0], bevy(context, "DamagedHelmet.gltf", 1)) for _ in range(context.rounds + 1)
    ][1:]
    names = ("first_frame_ms", "load_ms", "device_ms")
    ours = {name: statistics.median(report[name] for report, _ in rounds) for name in names}
    return ours, statistics.median(report["first_frame_ms"] for _, report in rounds)


def helmet(context: Context) -> Iterator[Row]:
    ours, theirs = start_up(context)
    yield Row("DamagedHelmet", "first frame ms", ours["first_frame_ms"], "Bevy", theirs, speedup=True)
    yield Row("DamagedHelmet", "first frame ms", ours["first_frame_ms"], at_most=190)
    yield Row("DamagedHelmet", "device_ms", ours["device_ms"])
    yield Row("DamagedHelmet", "load_ms", ours["load_ms"], at_most=25)


def turning(context: Context) -> Iterator[Row]:
    pack, work = cooked(context, "AnimatedCube.gltf"), "100,000 turning cubes"
    # The difference between a long and a short run leaves out starting and stopping.
    (_, short), (ours, long) = (play(context, pack, frames, "--copies", "100000") for frames in (100, 1100))
    theirs = best_of_bevy(context, 100, "--copies", "100000", "--animate")
    frame, cpu = ours["frame_ms"]["median"], long.cpu_s - short.cpu_s
    yield Row(work, "frame ms", frame, "Bevy", theirs["frame_ms_median"], speedup=True)
    yield Row(work, "frame ms", frame, at_most=9)
    yield Row(work, "process CPU ms a frame", cpu, "Bevy", theirs["cpu_ms_per_frame"], speedup=True)
    yield Row(work, "process CPU ms a frame", cpu, at_most=4)


def still(context: Context) -> Iterator[Row]:
    pack, work = cooked(context, "AnimatedCube.gltf"), "1,000,000 still cubes"
    ours, cost = play(context, pack, 100, "--copies", "1000000", "--animation", "none")
    theirs = best_of_bevy(context, 50, "--copies", "1000000")
    frame, memory = ours["frame_ms"]["median"], cost.peak_mb * 1e6 / 2**20
    yield Row(work, "in view", ours["instances_drawn"], at_least=1_000_000)
    yield Row(work, "frame ms", frame, "Bevy", theirs["frame_ms_median"], speedup=True)
    yield Row(work, "frame ms", frame, at_most=10)
    yield Row(work, "peak MiB", memory, "Bevy", theirs["peak_rss_mib"])
    yield Row(work, "peak MiB", memory, at_most=600)
    yield Row(work, "cpu_ms", ours["cpu_ms"]["median"], at_most=0.3)


def foxes(context: Context) -> Iterator[Row]:
    """The peer's program has no crowd of skinned models."""
    ours, _ = play(context, cooked(context, "Fox.gltf"), 300, "--copies", "1000")
    yield Row("1,000 animated foxes", "frame ms", ours["frame_ms"]["median"], at_most=8)
    yield Row("1,000 animated foxes", "cpu_ms", ours["cpu_ms"]["median"])


def software(context: Context) -> Iterator[Row]:
    """For a machine whose only device is lavapipe."""
    pack = cooked(context, "AnimatedCube.gltf")
    reports = (play(context, pack, 15, "--copies", copies, "--animation", "none")[0] for copies in ("1000", "100000"))
    few, many = (report["cpu_ms"]["median"] for report in reports)
    yield Row("1,000 still cubes", "cpu_ms", few)
    yield Row("100,000 still cubes", "cpu_ms", many, at_most=2 * few + 0.1)
    ours, theirs = start_up(context)
    yield Row("DamagedHelmet", "first frame ms", ours["first_frame_ms"], "Bevy", theirs, at_least=1, speedup=True)


BENCHMARKS: dict[str, Benchmark] = {
    "play-helmet": helmet,
    "play-turning": turning,
    "play-still": still,
    "play-foxes": foxes,
    "software": software,
}
ON_REQUEST = ["software"]
