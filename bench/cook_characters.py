"""Importing FBX beside ufbx alone and assimp, and cooking crowds of one character."""

import json
import re
import statistics
import struct
import subprocess
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cook import build_probe, cook
from harness import Benchmark, Command, Context, Row, Unavailable

Value = int | bytes | NDArray[np.float64] | NDArray[np.int32]
Record = tuple[bytes, list[Value], list["Record"]]


def encode(value: Value) -> bytes:
    if isinstance(value, int):
        return struct.pack("<ci", b"I", value) if 0 < value < 2**16 else struct.pack("<cq", b"L", value)
    if isinstance(value, bytes):
        return struct.pack("<cI", b"S", len(value)) + value
    data = zlib.compress(value.tobytes(), 1)
    return struct.pack("<c3I", b"d" if value.dtype == np.float64 else b"i", value.size, 1, len(data)) + data


def append(out: bytearray, records: list[Record]) -> None:
    for name, values, children in records:
        start, data = len(out), b"".join(map(encode, values))
        out += struct.pack("<3IB", 0, len(values), len(data), len(name)) + name + data
        if children:
            append(out, children)
        struct.pack_into("<I", out, start, len(out))
    out += bytes(13)


def hill(number: int, side: int) -> Record:
    """A mesh of quads with a normal and a UV for each corner, as Maya and Blender write them."""
    x, z = (axis.ravel() / side for axis in np.meshgrid(np.arange(side + 1), np.arange(side + 1)))
    points = np.stack([x, np.sin(9 * x + number) * np.cos(7 * z) / 9, z], axis=1)
    normals = np.stack([-np.cos(9 * x + number) * np.cos(7 * z), np.ones_like(x), points[:, 1]], axis=1)
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).ravel()
    quads = (first[:, None] + [0, side + 1, side + 2, 1]).astype(np.int32)

    def layer(kind: bytes, reference: bytes, arrays: list[Record]) -> Record:
        types: list[Record] = [
            (b"MappingInformationType", [b"ByPolygonVertex"], []),
            (b"ReferenceInformationType", [reference], []),
        ]
        return b"LayerElement" + kind, [0], types + arrays

    arrays: list[Record] = [
        (b"Vertices", [points], []),
        (b"PolygonVertexIndex", [quads ^ np.array([0, 0, 0, -1], np.int32)], []),
        layer(b"Normal", b"Direct", [(b"Normals", [normals[quads]], [])]),
        layer(b"UV", b"IndexToDirect", [(b"UV", [points[:, ::2].copy()], []), (b"UVIndex", [quads], [])]),
    ]
    used = [b"LayerElementNormal", b"LayerElementUV"]
    arrays.append(
        (b"Layer", [0], [(b"LayerElement", [], [(b"Type", [it], []), (b"TypedIndex", [0], [])]) for it in used])
    )
    return b"Geometry", [2**32 + 2 * number, b"\0\1Geometry", b"Mesh"], arrays


def write_hills(path: Path, count: int, side: int) -> Path:
    objects: list[Record] = []
    links: list[Record] = []
    for number in range(count):
        mesh, node = 2**32 + 2 * number, 2**32 + 2 * number + 1
        objects += [hill(number, side), (b"Model", [node, b"Hill\0\1Model", b"Mesh"], [(b"Version", [232], [])])]
        links += [(b"C", [b"OO", mesh, node], []), (b"C", [b"OO", node, 0], [])]
    out = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400))
    header: Record = (b"FBXHeaderExtension", [], [(b"FBXVersion", [7400], [])])
    append(out, [header, (b"Objects", [], objects), (b"Connections", [], links)])
    path.write_bytes(out + bytes(160))
    return path


def seconds_in(pattern: str, *command: str | Path) -> float:
    """The time that a program says it took. The pattern's groups are the number and the prefix of its unit."""
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    found = re.search(pattern, run.stdout)
    if run.returncode != 0 or found is None:
        raise Unavailable(f"{Path(command[0]).name} failed: {run.stdout[-400:]}")
    return float(found[1]) * {"": 1, "m": 1e-3, "µ": 1e-6}[found[2]]


def import_beside_peers(context: Context, work: str, source: Path, rounds: int) -> Iterator[Row]:
    """Ours also welds, converts materials and bakes takes. assimp is given none of its post-processing."""
    probe, assimp = build_probe(context) / "fbx", context.peer("assimp", "install assimp-utils")
    ours: Command = [
        context.program("firecook"),
        source,
        "-o",
        context.scratch / "a.pack",
        "-v",
        "--no-cache",
        "--no-optimize",
    ]
    imported = r":import: close time.busy=([\d.]+)([mµ]?)s"
    results = [
        (
            seconds_in(imported, *ours),
            seconds_in(imported, *ours, "-j1"),
            seconds_in(r"([\d.]+)()", probe, source),
            seconds_in(r"approx. ([\d.]+) ()s", assimp, "info", source, "--raw", "--silent"),
        )
        for _ in range(rounds)
    ]
    on_all, on_one, ufbx, theirs = (1000 * statistics.median(times) for times in zip(*results, strict=True))
    yield Row(work, "ms", on_all, "ufbx", ufbx, at_most=1.5)
    yield Row(f"{work}, on one core", "ms", on_one, "ufbx", ufbx, at_most=1.5)
    yield Row(work, "ms", on_all, "assimp", theirs, speedup=True)


def fbx_meshes(context: Context) -> Iterator[Row]:
    for work, count, side in [("One mesh of 2M triangles", 1, 1000), ("2,000 meshes of 512 triangles", 2000, 16)]:
        # A program's peak of memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            source = pool.submit(write_hills, context.scratch / "hills.fbx", count, side).result()
        yield from import_beside_peers(context, work, source, context.rounds)


def fbx_character(context: Context) -> Iterator[Row]:
    """It takes so little time that it needs more rounds."""
    source = context.model("AnimatedCharacter.fbx")
    yield from import_beside_peers(context, "A character with 18 takes", source, 5 * context.rounds)


def crowds(context: Context) -> Iterator[Row]:
    """The rig with 500 clips is the knight, with its own clips over and over."""
    knight = context.model("Knight.glb").read_bytes()
    length = int.from_bytes(knight[12:16], "little")
    document, buffer = json.loads(knight[20 : 20 + length]), knight[20 + length :]
    own = document["animations"]

    def cook_crowd(count: int, clips: int, played: int) -> float:
        document["animations"] = [own[clip % len(own)] | {"name": f"clip{clip}"} for clip in range(clips)]
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text) + len(buffer), len(text), b"JSON")
        (context.scratch / "knight.glb").write_bytes(header + text + buffer)
        lines = [f"Entity k{at} model K x {at} animation clip{at % played} phase {at / count}" for at in range(count)]
        (context.scratch / "crowd.scene").write_text("\n".join(["Model K knight.glb", *lines]))
        return cook(context, context.scratch / "crowd.scene", "--drop-unused-clips").peak_mb

    cook_crowd(100, len(own), 1)
    yield Row("100 knights that play one clip", "MB", (context.scratch / "cooked.pack").stat().st_size / 1e6, at_most=3)
    yield Row("1,000 entities of a rig with 500 clips", "MB of memory", cook_crowd(1000, 500, 500), at_most=500)


BENCHMARKS: dict[str, Benchmark] = {"fbx-meshes": fbx_meshes, "fbx-character": fbx_character, "crowd-clips": crowds}
ON_REQUEST = list(BENCHMARKS)
