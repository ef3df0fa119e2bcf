"""Cooking, and opening what was cooked."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, Benchmark, Command, Context, Cost, Row, Unavailable, cores, cost_of, side_by_side

LEVEL_MESHES, LEVEL_TEXTURES = 1500, 100


def cook(context: Context, source: Path, *flags: str) -> Cost:
    """With no cache, and no earlier pack to compare with."""
    pack = context.scratch / "cooked.pack"
    pack.unlink(missing_ok=True)
    return cost_of([context.program("firecook"), source, "-o", pack, "--no-cache", "--no-config", *flags])


def helmet(context: Context) -> Iterator[Row]:
    source = context.model("DamagedHelmet.gltf")
    ctt = context.peer("ctt", f"run: cargo install --locked ctt-cli@0.6.1 --root {context.peers}")

    def encode(name: str, encoder: str, color_space: str) -> Command:
        files: Command = [ctt, source.parent / f"Default_{name}.jpg", "-o", context.scratch / f"{name}.ktx2"]
        return [*files, "-f", encoder, "--input-color-space", color_space, "--mipmap", "--threads", "1"]

    # The peer does the textures only, into the formats that we choose and with the BC7 encoder that we use.
    textures = [
        encode("albedo", "bc7f_bc7", "srgb"),
        encode("emissive", "bc7f_bc7", "srgb"),
        encode("normal", "intel_bc5", "linear"),
        [*encode("metalRoughness", "intel_bc5", "linear"), "--swizzle", "gb01"],
        encode("AO", "intel_bc4", "linear"),
    ]
    again: Command = [context.program("firecook"), source, "-o", context.scratch / "again.pack"]
    again = [*again, "--no-config", "--cache", context.scratch / "cache"]
    cost_of(again)
    one, two, warm, peer = side_by_side(
        context.rounds,
        lambda: cook(context, source, "-j1"),
        lambda: cook(context, source, "-j2"),
        lambda: cost_of(again),
        lambda: cost_of(*textures),
    )
    yield Row("DamagedHelmet, 1 thread", "CPU s", one.cpu_s, "ctt-cli", peer.cpu_s, at_most=0.5)
    yield Row("DamagedHelmet, 2 threads", "CPU s", two.cpu_s, "ctt-cli", peer.cpu_s, at_most=0.5)
    yield Row("DamagedHelmet, 2 threads", "wall s", two.wall_s, "1 thread", one.wall_s, at_least=1.7, speedup=True)
    yield Row("DamagedHelmet, 2 threads", "peak MB", two.peak_mb, at_most=140)
    yield Row("DamagedHelmet again, cached", "CPU s", warm.cpu_s, at_most=max(0.08, two.cpu_s / 15))


def build_probe(context: Context) -> Path:
    """Returns the folder that has its programs."""
    if shutil.which("cargo") is None:
        raise Unavailable("cargo is needed to build bench/probe")
    built = context.peers / "probe"
    cost_of(["cargo", "build", "--release", "--manifest-path", HERE / "probe/Cargo.toml", "--target-dir", built])
    return built / "release"


def helmet_pack(context: Context) -> Iterator[Row]:
    source, programs = context.model("DamagedHelmet.gltf"), build_probe(context)
    cook(context, source)
    probe: Command = [programs / "probe", source, context.scratch / "cooked.pack", str(context.rounds)]
    found = json.loads(subprocess.run(probe, stdout=subprocess.PIPE, check=True).stdout)
    work = "Opening and verifying DamagedHelmet"
    yield Row(work, "wall ms", found["open_ms"], "gltf::import", found["import_ms"], at_least=40, speedup=True)
    yield Row("DamagedHelmet's albedo", "PSNR dB", found["albedo_db"], at_least=46)
    yield Row("DamagedHelmet's normals, as unit vectors", "PSNR dB", found["unit_normal_db"], at_least=52)
    # This one also counts the change from making the file's vectors unit ones, which a shader would make anyway.
    yield Row("DamagedHelmet's normals, as the file has them", "PSNR dB", found["normal_db"], at_least=52)


def make_level(context: Context, times: int) -> Path:
    folder = context.scratch / f"level{times}"
    sizes = ["--meshes", str(LEVEL_MESHES * times), "--textures", str(LEVEL_TEXTURES * times)]
    # In a process of its own, so that its memory does not count towards the peak of later ones.
    cost_of([sys.executable, HERE / "level.py", folder, *sizes])
    return folder / "level.gltf"


def level(context: Context) -> Iterator[Row]:
    source, threads = make_level(context, 1), cores()
    one, every = side_by_side(
        min(context.rounds, 3), lambda: cook(context, source, "-j1"), lambda: cook(context, source, f"-j{threads}")
    )
    work = f"Level, {threads} threads"
    yield Row(work, "CPU s", every.cpu_s, "1 thread", one.cpu_s)
    yield Row(
        work, "wall s", every.wall_s, "1 thread", one.wall_s, at_least=10 if threads >= 16 else None, speedup=True
    )
    yield Row(work, "peak MB", every.peak_mb, at_most=2000)


def level_times_ten(context: Context) -> Iterator[Row]:
    """Needs 16 GB in the temporary folder."""
    small, large = (cook(context, make_level(context, times)) for times in (1, 10))
    work = f"Ten times the level, {cores()} threads"
    yield Row(work, "CPU s", large.cpu_s, "the level", small.cpu_s, at_most=11)
    yield Row(work, "wall s", large.wall_s, "the level", small.wall_s, at_most=11)
    yield Row(work, "peak MB", large.peak_mb, at_most=2000)


BENCHMARKS: dict[str, Benchmark] = {
    "helmet": helmet,
    "helmet-pack": helmet_pack,
    "level": level,
    "level-x10": level_times_ten,
}
ON_REQUEST = ["level-x10"]
