"""Whole worlds, cooked and then played from their own cameras at 1920 x 1080, with 4 samples and shadows.

The targets are for a real GPU and 16 cores. The worlds take about 8 GB in the temporary folder, one at a time.
"""

import functools
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, Benchmark, Context, Row, cost_of
from play import Report, bevy_on, cooked, report_of

PIXELS = 1920 * 1080
# The world's clip goes round once in this many frames.
FRAMES = 240
FRAME_MS = {"scan": 5, "terrain": 8, "boulders": 16, "city": 10, "night": 10, "plant": 10, "forest": 33}


def play(context: Context, pack: Path, *flags: str, frames: int = FRAMES) -> Report:
    settings = ["--size", "1920x1080", "--json", "--benchmark", str(frames)]
    return report_of(context, [context.program("fireplay"), pack, *settings, *flags])[0]


def frame_rows(work: str, report: Report, at_most: float) -> Iterator[Row]:
    yield Row(work, "frame ms", report["frame_ms"]["median"], at_most=at_most)
    yield Row(work, "p95 frame ms", report["frame_ms"]["p95"], "median", report["frame_ms"]["median"], at_most=1.5)
    for each in report["passes"]:
        yield Row(work, f"GPU ms, {each['name']}", each["gpu_ms"])


def generate(context: Context, name: str, *flags: str) -> Path:
    source = context.scratch / f"{name}.glb"
    cost_of([sys.executable, HERE / "worlds.py", name, source, *flags])
    return source


def world(name: str, context: Context) -> Iterator[Row]:
    pack, is_scan = context.scratch / "world.pack", name == "scan"
    cook = cost_of([context.program("firecook"), generate(context, name), "-o", pack, "--no-cache", "--no-config"])
    yield Row(name, "cook wall s", cook.wall_s, at_most=5 if is_scan else None)
    yield Row(name, "cook CPU s", cook.cpu_s, at_most=5 * 8 if is_scan else None)
    yield Row(name, "cook peak MB", cook.peak_mb, at_most=250 * 8 if is_scan else None)

    report = play(context, pack, "--camera", "view")
    yield from frame_rows(name, report, FRAME_MS[name])
    yield Row(name, "cpu_ms", report["cpu_ms"]["median"], at_most=1)
    yield Row(name, "triangles a pixel", report["triangles_drawn"] / PIXELS, at_most=16 if name == "forest" else 4)
    yield Row(name, "draws and dispatches", report["draw_calls"])
    if name == "boulders":
        bare = play(context, pack, "--camera", "view", "--no-shadows", "--msaa", "1")
        yield from frame_rows("boulders, no shadows or MSAA", bare, 6)
    if name == "plant":
        first = play(context, pack, "--camera", "view", frames=1)
        yield Row(name, "first frame ms", first["first_frame_ms"], at_most=800)


def beside_bevy(context: Context) -> Iterator[Row]:
    """The worlds that Bevy can draw. Only its meshlets have levels of detail, and they allow no MSAA."""
    for name in FRAME_MS:
        source, pack = generate(context, name), context.scratch / "world.pack"
        cost_of([context.program("firecook"), source, "-o", pack, "--no-cache", "--no-config"])
        ours = play(context, pack, "--camera", "view")["frame_ms"]["median"]
        flags = ["--camera", "--seconds", "5", *["--meshlets"] * (name == "boulders")]
        theirs = bevy_on(context, source, FRAMES, *flags, "--shadows")
        yield Row(name, "frame ms", ours, "Bevy", theirs["frame_ms_median"], speedup=True)


def copies(context: Context) -> Iterator[Row]:
    for model, count in (("time_machine.glb", 1000), ("Knight.glb", 10_000)):
        report = play(context, cooked(context, model), "--copies", str(count), frames=100)
        yield from frame_rows(f"{count:,} of {model}", report, 16)


BENCHMARKS: dict[str, Benchmark] = {f"world-{name}": functools.partial(world, name) for name in FRAME_MS}
BENCHMARKS |= {"worlds-beside-bevy": beside_bevy, "copies": copies}
ON_REQUEST = list(BENCHMARKS)
