"""Building the clusters of one large mesh, beside meshoptimizer's `clod_build` and Bevy's conversion to meshlets."""

import json
import subprocess
from collections.abc import Iterator

from cook import build_probe, cook
from harness import Benchmark, Context, Row, side_by_side
from play import bevy_on
from play_worlds import generate

# It makes `scan` a million triangles.
MILLION = ("--size", "0.125")
# The texture is left as small as it can be, since the peers are timed on the mesh alone.
MESH_ONLY = ("--max-texture-size", "4", "-j1")
WORK = "A scan of a million triangles"


def flat(context: Context) -> Iterator[Row]:
    smooth_source = generate(context, "scan", *MILLION).rename(context.scratch / "smooth.glb")
    flat_source = generate(context, "scan", *MILLION, "--flat")
    smooth, faceted = side_by_side(
        min(context.rounds, 3),
        lambda: cook(context, smooth_source, *MESH_ONLY),
        lambda: cook(context, flat_source, *MESH_ONLY),
    )
    yield Row(f"{WORK}, flat-shaded", "CPU s", faceted.cpu_s, "smooth", smooth.cpu_s, at_most=2)


def beside_clod(context: Context) -> Iterator[Row]:
    """We also import, weld, validate and write the pack, and the peer is timed on its one call."""
    source, probe = generate(context, "scan", *MILLION), build_probe(context) / "clod"
    theirs = json.loads(subprocess.run([probe, source], stdout=subprocess.PIPE, check=True).stdout)
    yield Row(WORK, "CPU s", cook(context, source, *MESH_ONLY).cpu_s, "clod_build", theirs["seconds"])


def beside_bevy(context: Context) -> Iterator[Row]:
    """Bevy converts only on a device that can draw its meshlets."""
    source = generate(context, "scan", *MILLION)
    theirs = bevy_on(context, source, 1, "--camera", "--meshlets")
    yield Row(WORK, "CPU s", cook(context, source, *MESH_ONLY).cpu_s, "Bevy", theirs["convert_cpu_s"], speedup=True)


BENCHMARKS: dict[str, Benchmark] = {"mesh-flat": flat, "mesh-beside-clod": beside_clod, "mesh-beside-bevy": beside_bevy}
ON_REQUEST = ["mesh-beside-bevy"]
