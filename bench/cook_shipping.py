"""Kits, compression and ASTC: sizes, quality and times, beside gltfpack and Arm's astcenc."""

import functools
import io
import json
import math
import shutil
import statistics
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import zstandard
from PIL import Image

from cook import cook
from harness import Benchmark, Command, Context, Row, cost_of, side_by_side
from play import play

# The most bytes for `lossless` and for `small`.
SIZES = {"DamagedHelmet.gltf": (12.5e6, 8e6), "time_machine.glb": (10e6, 6e6), "Knight.glb": (550e3, 290e3)}
EXACT = ["--no-cache", "--no-config", "--no-optimize", "--textures", "raw"]


def psnr(a: Image.Image, b: Image.Image) -> float:
    mean_square = float(np.mean((np.asarray(a.convert("RGB"), float) - np.asarray(b.convert("RGB"), float)) ** 2))
    return 10 * math.log10(255**2 / max(mean_square, 1e-6))


def base_color(context: Context, pack: Path) -> Image.Image:
    """The first material's, as `firecook export` decodes it."""
    exported = context.scratch / "exported.glb"
    cost_of([context.program("firecook"), "export", pack, "-o", exported])
    data = exported.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    texture = document["textures"][document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
    view = document["bufferViews"][document["images"][texture["source"]]["bufferView"]]
    return Image.open(io.BytesIO(data[28 + length + view.get("byteOffset", 0) :][: view["byteLength"]]))


def compression(context: Context) -> Iterator[Row]:
    pack = context.scratch / "cooked.pack"
    for name, (most_lossless, most_small) in SIZES.items():
        source, is_helmet = context.model(name), name == "DamagedHelmet.gltf"
        cook(context, source)
        yield Row(f"{name}, plain", "MB", pack.stat().st_size / 1e6)
        ways = [functools.partial(cook, context, source, "--compress", how) for how in ("none", "lossless")]
        plain, lossless = side_by_side(min(context.rounds, 3), *ways)
        yield Row(f"{name}, lossless", "MB", pack.stat().st_size / 1e6, at_most=most_lossless / 1e6)
        yield Row(f"{name}, lossless", "CPU s", lossless.cpu_s, "plain", plain.cpu_s, at_most=4)
        yield Row(f"{name}, small", "CPU s", cook(context, source, "--compress", "small").cpu_s, at_most=30)
        yield Row(f"{name}, small", "MB", pack.stat().st_size / 1e6, at_most=most_small / 1e6)
        if is_helmet:
            albedo = psnr(base_color(context, pack), Image.open(source.parent / "Default_albedo.jpg"))
            yield Row(f"{name}, small", "albedo's PSNR dB", albedo, at_least=40)


def kit(context: Context) -> Iterator[Row]:
    source, output = context.model("hexagon-kit"), context.scratch / "kit"
    ways = [("", None), ("--share", 13), ("--bundle", 13), ("--bundle --compress lossless", 1.3)]
    for flags, most in [*ways, ("--share --compress lossless", None), ("--bundle --compress small", None)]:
        cost_of([context.program("firecook"), source, "-o", f"{output}/", "--no-cache", "--no-config", *flags.split()])
        size = sum(pack.stat().st_size for pack in output.rglob("*.pack"))
        yield Row(f"The hexagon kit {flags}", "MB", size / 1e6, at_most=most)
        shutil.rmtree(output)


def again(context: Context) -> Iterator[Row]:
    """The kit is copied until there are 2,000 models or more. Their plain packs take 3 GB."""
    art, source = context.scratch / "art", context.model("hexagon-kit")
    for copy in range(math.ceil(2000 / len(list(source.rglob("*.gltf"))))):
        shutil.copytree(source, art / str(copy))
    for flags in ([], ["--share"]):
        output, cache = context.scratch / "packs", context.scratch / "cache"
        command: Command = [context.program("firecook"), art, "-o", output, "--cache", cache, "--no-config", *flags]
        first, work = cost_of(command), f"{len(list(art.rglob('*.gltf'))):,} models {' '.join(flags)}"
        yield Row(work, "CPU s", first.cpu_s)
        yield Row(f"{work} again", "CPU s", cost_of(command).cpu_s, at_most=2)
        shutil.rmtree(output)


def beside_gltfpack(context: Context) -> Iterator[Row]:
    """Quality is that of a lit picture at full detail, during a clip, against the same picture of the exact source."""
    gltfpack, firecook = context.peer("gltfpack", "install Debian's gltfpack"), context.program("firecook")
    source, pack, packed = context.model("Knight.glb"), context.scratch / "cooked.pack", context.scratch / "packed.glb"

    def picture() -> Image.Image:
        view = "--animation Running_A --time 0.31 --eye 1.5,1.6,3.5 --target 0,1.1,0 --lod-error 0 --size 1024x1024"
        cost_of([context.program("fireplay"), pack, "--screenshot", context.scratch / "shot.png", *view.split()])
        return Image.open(context.scratch / "shot.png").convert("RGB")

    cost_of([firecook, source, "-o", pack, *EXACT])
    exact = picture()
    for times in (0, 0.25, 0.5, 1, 2, 4):
        errors = [f"--texel-error={4 * times}", f"--position-error={1e-4 * times}", f"--key-error={2e-3 * times}"]
        cook(context, source, "--compress", "small", *errors)
        yield Row(f"Knight, small, errors x {times}", "kB", pack.stat().st_size / 1e3)
        yield Row(f"Knight, small, errors x {times}", "picture's PSNR dB", psnr(picture(), exact))
    for bits in ("-vp 16 -vn 12 -vt 16 -ar 16", "-vp 15 -vn 10 -vt 14 -ar 14", "", "-vp 12 -vn 8 -ar 10"):
        cost_of([gltfpack, "-i", source, "-o", packed, "-cc", *bits.split()], [firecook, packed, "-o", pack, *EXACT])
        yield Row(f"Knight, gltfpack -cc {bits}", "kB", len(zstandard.compress(packed.read_bytes(), 19)) / 1e3)
        yield Row(f"Knight, gltfpack -cc {bits}", "picture's PSNR dB", psnr(picture(), exact))


def beside_astcenc(context: Context) -> Iterator[Row]:
    """Both read the JPEG, and encode its one level on one thread."""
    astcenc = context.peer("astcenc", "install Debian's astcenc")
    source = context.model("DamagedHelmet.gltf").parent / "Default_albedo.jpg"
    pack, settings = context.scratch / "ours.pack", context.scratch / "firecook.toml"
    encoded, decoded = context.scratch / "theirs.astc", context.scratch / "theirs.png"
    settings.write_text("[defaults]\ntarget = 'mobile'\n[[texture]]\nmatch = '*'\nmips = false\n")
    for quality, block, preset in (("fast", "6x6", "-fast"), ("best", "4x4", "-medium")):
        flags: Command = ["--no-cache", "--config", settings, "--textures", quality, "-j1"]
        ours = cost_of([context.program("firecook"), source, "-o", pack, *flags])
        theirs = cost_of([astcenc, "-cs", source, encoded, block, preset, "-j", "1"])
        cost_of([astcenc, "-ds", encoded, decoded])
        work, wanted = f"DamagedHelmet's albedo, {quality}, {block}", Image.open(source)
        yield Row(work, "CPU s", ours.cpu_s, f"astcenc {preset}", theirs.cpu_s)
        qualities = psnr(base_color(context, pack), wanted), psnr(Image.open(decoded), wanted)
        yield Row(work, "PSNR dB", qualities[0], f"astcenc {preset}", qualities[1])


def first_frame(context: Context) -> Iterator[Row]:
    """The three take turns, and a round that is not counted warms the driver's cache."""
    packs = {how: context.scratch / f"{how}.pack" for how in ("none", "lossless", "small")}
    for how, pack in packs.items():
        cook(context, context.model("DamagedHelmet.gltf"), "--compress", how)
        (context.scratch / "cooked.pack").rename(pack)
    rounds = [{how: play(context, pack, 1)[0] for how, pack in packs.items()} for _ in range(context.rounds + 1)][1:]
    times = {how: statistics.median(each[how]["first_frame_ms"] for each in rounds) for how in packs}
    yield Row("DamagedHelmet, plain", "first frame ms", times["none"])
    for how in ("lossless", "small"):
        yield Row(f"DamagedHelmet, {how}", "first frame, ms later", times[how] - times["none"], at_most=15)


BENCHMARKS: dict[str, Benchmark] = {
    "compression": compression,
    "kit": kit,
    "kit-again": again,
    "beside-gltfpack": beside_gltfpack,
    "beside-astcenc": beside_astcenc,
    "play-compressed": first_frame,
}
ON_REQUEST = list(BENCHMARKS)
