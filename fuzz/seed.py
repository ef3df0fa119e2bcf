#!/usr/bin/env python3
"""Fills fuzz/corpus/ from the project's samples, and from the small models and images below each FOLDER.

usage: seed.py FIRECOOK [FOLDER...]
"""

import base64
import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path
from urllib.parse import unquote

import zstandard

HERE = Path(__file__).resolve().parent
LARGEST_MODEL = 40_000
LARGEST_PACK = 16_000
# The files that each target takes as they are.
ENDINGS = {
    "fbx": {".fbx"},
    "image": {".bmp", ".dds", ".exr", ".gif", ".jpeg", ".jpg", ".ktx2", ".png", ".tga", ".tif", ".tiff", ".webp"},
    "scan": {".ply", ".stl"},
}
CHARACTERS = b"""Model W Warden.gltf
Model P input.obj
Clips W March.fbx
Look studio exposure auto sky yes sky-rotation 90 sky-intensity 0.5
Sun s rx -50 color fff0d0 intensity 3
Light l parent a socket Hand.R range 8 angle 30 inner-angle 9 shadow no
Camera c z 5 target 0 1 0 fov 40 near 1 far 9
Entity a model W animation March speed 1.2 phase 0.3 hide Shield tint ffd0d0 extras '{"loot": 3}'
Entity b model P parent a socket Head
\x0cv 0 0 0\nv 1 0 0\nv 0 1 0\no A_LOD0\nf 1 2 3\no A_LOD1\nusemtl B\nf 3 2 1\no UCX_A\nf 1 2 3
"""
SCENE = b"""Up z
Texture Hide Tentacle.png
Model Thing input.obj
Model Arm "Tentacle.gltf"
Model Cube AnimatedCube.gltf
Entity a model Thing texture Hide x 1,5 y 2 z -3 rx 90 ry 1 rz 2 scale 1 2 3 visible no shadow off
Entity b model Cube parent a animation Spin scale 0.5 # a comment
\fmtllib input.mtl
o thing
v 0 0 0 1 0 0
v 2 0 0
v 1 0.5 0
v 1 2 0
vt 0 1
vn 0 0 1
usemtl paint
s 1
f 1/1/1 2/1/1 -2//1 \\
-1
l 1 2 3
p 4
\fnewmtl paint
Kd 1 0 0
Ns 10
d 0.5
map_Kd -s 2 2 -o 0.5 0 -clamp on Tentacle.png
norm Tentacle.png
"""
PLY_HEADER = """ply
format {} 1.0
comment TextureFile Tentacle.png
element vertex 4
property double x
property float y
property short z
property float nx
property float ny
property float nz
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
property list uchar float texcoord
property int texnumber
element tristrips 1
property list int int vertex_indices
element edge 1
property int vertex1
property int vertex2
end_header
"""
# The layout and the values of each record.
PLY_RECORDS: list[tuple[str, list[float]]] = [
    *(("dfh3f3B", [x, y, 0, 0, 0, x, 255, 128, 0]) for x, y in [(0, 0), (2, 0), (1, 0.5), (1, 2)]),
    ("B4iB8fi", [4, 0, 1, 2, 3, 8, 0, 0, 1, 0, 1, 1, 0, 1, 0]),
    ("6i", [5, 0, 1, 3, 2, -1]),
    ("2i", [0, 2]),
]
STL_TEXT = b"""solid roof
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 1 0 0
vertex 0 1.5e0 0
endloop
endfacet
endsolid roof
"""


def scan_inputs() -> list[bytes]:
    """PLY in its three formats, and STL in its two."""
    lines = "".join(" ".join(map(str, values)) + "\n" for _, values in PLY_RECORDS)
    inputs = [(PLY_HEADER.format("ascii") + lines).encode(), STL_TEXT * 2]
    for name, order in [("binary_little_endian", "<"), ("binary_big_endian", ">")]:
        records = b"".join(struct.pack(order + layout, *values) for layout, values in PLY_RECORDS)
        inputs.append(PLY_HEADER.format(name).encode() + records)
    facets = b"".join(struct.pack("<12x9fH", 0, 0, 0, 0, 0, x, x, -0.25, 0, 31) for x in (1, -1))
    return [*inputs, struct.pack("<80sI", b"solid COLOR=abcd", 2) + facets]


def dds_input(flags: int, four_cc: bytes, dxgi_format: int = 0) -> bytes:
    """An image of 4 x 4 texels, with bytes enough for any format."""
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, 4, 4, 0, 0, 1)
    pixel_format = struct.pack("<2I4s5I20x", 32, flags, four_cc, 16, 0xF00, 0xF0, 0xF, 0xF000)
    extension = struct.pack("<5I", dxgi_format, 3, 0, 1, 0) if dxgi_format else b""
    return header + pixel_format + extension + bytes(range(256))


def exr_input(compression: int, block: bytes) -> bytes:
    """One row of 32 half-float texels, which `block` holds."""
    channels = b"".join(struct.pack("<2si4x2i", name, 1, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"
    window = struct.pack("<4i", 0, 0, 31, 0)
    attributes = [
        (b"channels\0chlist\0", channels),
        (b"compression\0compression\0", bytes([compression])),
        (b"dataWindow\0box2i\0", window),
        (b"displayWindow\0box2i\0", window),
    ]
    header = b"v/1\x01\x02\0\0\0" + b"".join(key + struct.pack("<i", len(it)) + it for key, it in attributes) + b"\0"
    return header + struct.pack("<Q2i", len(header) + 8, 0, len(block)) + block


def image_inputs() -> list[bytes]:
    """DDS under each kind of header, and OpenEXR that is plain, run-length coded and deflated."""
    textures = [dds_input(0x41, b""), dds_input(4, b"DXT5"), *(dds_input(4, b"DX10", it) for it in (10, 95, 98))]
    skies = [exr_input(0, b"\0\x3c" * 96), exr_input(1, b"\x5f\x80" * 2), exr_input(3, zlib.compress(b"\x80" * 192))]
    return textures + skies


def gltf_input(model: Path) -> bytes:
    """The JSON, a zero byte and the first buffer, with any other buffers embedded."""
    data, binary = model.read_bytes(), b""
    if data.startswith(b"glTF"):
        (length,) = struct.unpack_from("<I", data, 12)
        data, binary = data[20 : 20 + length], data[28 + length :]
    document = json.loads(data)
    for index, buffer in enumerate(document.get("buffers", [])):
        if uri := buffer.pop("uri", None):
            is_embedded = uri.startswith("data:")
            stored = base64.b64decode(uri.split(",")[1]) if is_embedded else (model.parent / unquote(uri)).read_bytes()
            if index == 0:
                binary = stored
            else:
                buffer["uri"] = "data:;base64," + base64.b64encode(stored).decode()
    for image in document.get("images", []):
        if "uri" in image:
            image["uri"] = "Tentacle.png"
    return json.dumps(document, separators=(",", ":")).encode() + b"\0" + binary


def chunk_inputs(pack: bytes) -> list[bytes]:
    """Each chunk's plain length, followed by its filtered bytes."""
    (table,) = struct.unpack_from("<Q", pack, 24)
    chunks = [pack[at : at + size] for at, size in struct.iter_unpack("<16xQQ8x", pack[table:])]
    return [chunk[:4] + zstandard.decompress(chunk[8:]) for chunk in chunks]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    corpus = {target: HERE / "corpus" / target for target in ("chunk", "gltf", "pack", "scene", *ENDINGS)}
    for folder in corpus.values():
        folder.mkdir(parents=True, exist_ok=True)
    (corpus["scene"] / "seed").write_bytes(SCENE)
    (corpus["scene"] / "characters").write_bytes(CHARACTERS)
    for target, inputs in [("scan", scan_inputs()), ("image", image_inputs())]:
        for number, data in enumerate(inputs):
            (corpus[target] / f"made-{number}").write_bytes(data)
    for name in ("clusters.pack", "assembled.pack", "sunny.pack", "variety.pack", "filters.pack"):
        (corpus["pack"] / name).write_bytes((HERE.parent / "tests/golden" / name).read_bytes())
    for pack in (HERE.parent / "tests/golden/shipping").rglob("*.pack"):
        (corpus["pack"] / pack.stem).write_bytes(pack.read_bytes())

    folders = [HERE.parent / "assets", *map(Path, sys.argv[2:])]
    files = [file for folder in folders for file in sorted(folder.rglob("*"))]
    for target, endings in ENDINGS.items():
        for number, file in enumerate(file for file in files if file.suffix.lower() in endings):
            is_sample_model = target != "image" and file.is_relative_to(folders[0])
            if file.is_file() and (file.stat().st_size <= LARGEST_MODEL or is_sample_model):
                (corpus[target] / f"seed-{number}").write_bytes(file.read_bytes())

    samples = sorted((HERE.parent / "assets").rglob("*.gltf"))
    others = [model for folder in sys.argv[2:] for model in sorted(Path(folder).rglob("*.gl[tb]*"))]
    for number, model in enumerate(samples + others):
        try:
            data = gltf_input(model)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, struct.error):
            # A damaged file is a good seed as it is.
            data = model.read_bytes()
        if len(data) > LARGEST_MODEL and model not in samples:
            continue
        (corpus["gltf"] / f"seed-{number}").write_bytes(data)
        pack = corpus["pack"] / f"seed-{number}"
        command = [sys.argv[1], str(model), "-o", str(pack), "--max-texture-size", "4", "--no-cache"]
        is_cooked = subprocess.run(command, capture_output=True, check=False).returncode == 0
        if is_cooked and pack.stat().st_size > LARGEST_PACK and model not in samples:
            pack.unlink()
        elif is_cooked:
            compressed = pack.with_name(f"{pack.name}-compressed")
            subprocess.run([*command[:3], compressed, *command[4:], "-q", "--compress", "small"], check=True)
            for index, chunk in enumerate(chunk_inputs(compressed.read_bytes())):
                (corpus["chunk"] / f"seed-{number}-{index}").write_bytes(chunk)
    for target, folder in corpus.items():
        print(f"{target}: {len(list(folder.iterdir()))} inputs")


if __name__ == "__main__":
    main()
