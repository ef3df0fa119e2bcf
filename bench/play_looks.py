"""The studio look: how near it comes to a path tracer, what it costs, and how soon a kit's thumbnails are done.

`looks` needs PyPI's `bpy` in the Python that runs it. The targets of the other two are for a real GPU.
"""

import functools
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import stages
from harness import HERE, TARGET, Benchmark, Context, Row, Unavailable, cost_of, side_by_side
from play_worlds import generate, play
from worlds import Array

WIDTH, HEIGHT, SAMPLES = 640, 360, 256


def develop(light: Array) -> Array:
    """Khronos PBR Neutral and sRGB, as the player has them, to 255 levels."""
    darkest = np.minimum(light.min(2, keepdims=True), 0.08)
    light = light - darkest * (1 - darkest / 0.16)
    peak = np.maximum(light.max(2, keepdims=True), 0.76)
    squeezed = 1 - 0.24**2 / (peak - 0.52)
    kept = 1 / (1 + 0.15 * (peak - squeezed))
    light = np.clip(squeezed * (1 - kept + kept * light / peak), 0, 1)
    return 255 * np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def traced(scene: Path, sky: Path) -> Array:
    if importlib.util.find_spec("bpy") is None:
        raise Unavailable("this Python has no Blender; run: pip install bpy")
    out = scene.with_suffix(".npy")
    cost_of([sys.executable, HERE / "trace_paths.py", scene, sky, *map(str, (WIDTH, HEIGHT, SAMPLES)), out])
    return np.load(out)


def cooked_stage(context: Context, scene: Path, sky: Path) -> list[Path]:
    packs = [source.with_suffix(".pack") for source in (scene, sky)]
    for source, pack in zip((scene, sky), packs, strict=True):
        cost_of([context.program("firecook"), source, "-o", pack, "--no-cache", "--no-config"])
    return packs


def drawn(context: Context, packs: list[Path], look: str, exposure: float) -> Array:
    out = context.scratch / "drawn.png"
    flags = ["--camera", "view", "--sky", "--size", f"{WIDTH}x{HEIGHT}", "--look", look, "--exposure", str(exposure)]
    cost_of([context.program("fireplay"), *packs, *flags, "--screenshot", out])
    return np.asarray(Image.open(out).convert("RGB"), float)


def error(picture: Array, truth: Array) -> float:
    return float(np.sqrt(np.mean((picture - truth) ** 2)))


def looks(context: Context) -> Iterator[Row]:
    """Errors are root mean squares of sRGB levels. The pictures go to `target/looks.jpg`."""
    sheet = Image.new("RGB", (3 * WIDTH, len(stages.STAGES) * HEIGHT))
    for row, name in enumerate(stages.STAGES):
        scene, sky = stages.write(name, context.scratch)
        light, packs = traced(scene, sky), cooked_stage(context, scene, sky)
        # The path tracer's picture sets the exposure, so that neither look chooses its own.
        exposure = 0.25 / float(np.median(light.max(2)))
        truth = develop(light * exposure)
        pictures = {look: drawn(context, packs, look, exposure) for look in ("reference", "studio")}
        errors = {look: error(picture, truth) for look, picture in pictures.items()}
        # A room that is lit as if it had no roof is far too bright, which a lower exposure would partly hide.
        dimmer = (exposure / 2 ** (step / 3) for step in range(18))
        kindest = min(error(drawn(context, packs, "reference", each), truth) for each in dimmer)
        yield Row(name, "studio's error", errors["studio"], "reference", errors["reference"], at_most=0.5)
        yield Row(name, "studio's error", errors["studio"], "reference, best exposure", kindest)
        for column, (label, picture) in enumerate((pictures | {"Cycles": truth}).items()):
            tile = Image.fromarray(picture.round().astype(np.uint8))
            ImageDraw.Draw(tile).text((10, 6), label, "white", font_size=20, stroke_width=2, stroke_fill="black")
            sheet.paste(tile, (column * WIDTH, row * HEIGHT))
    sheet.save(TARGET / "looks.jpg", quality=82)


def studio_cost(context: Context) -> Iterator[Row]:
    pack = context.scratch / "city.pack"
    cost_of([context.program("firecook"), generate(context, "city"), "-o", pack, "--no-cache", "--no-config"])
    reference, studio = (play(context, pack, "--camera", "view", "--look", look) for look in ("reference", "studio"))
    for figure in ("median", "p95"):
        before, after = reference["frame_ms"][figure], studio["frame_ms"][figure]
        yield Row("city, studio look", f"{figure} frame ms", after, "reference", before)
        yield Row("city, studio look", f"{figure} ms added", after - before, at_most=5)
    for each in studio["passes"]:
        yield Row("city, studio look", f"GPU ms, {each['name']}", each["gpu_ms"])


def thumbnails(context: Context) -> Iterator[Row]:
    packs, pictures = context.scratch / "packs", context.scratch / "pictures"
    cost_of([context.program("firecook"), context.model("hexagon-kit"), "-o", packs, "--no-cache", "--no-config"])
    for look in ("reference", "studio"):
        command = (context.program("fireplay"), packs, "--thumbnails", pictures, "--look", look)
        (cost,) = side_by_side(context.rounds, functools.partial(cost_of, command))
        yield Row(f"{len(list(pictures.rglob('*.png')))} thumbnails, {look} look", "wall s", cost.wall_s, at_most=5)


BENCHMARKS: dict[str, Benchmark] = {"looks": looks, "studio-cost": studio_cost, "thumbnails": thumbnails}
ON_REQUEST = list(BENCHMARKS)
