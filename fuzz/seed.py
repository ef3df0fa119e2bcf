#!/usr/bin/env python3
"""Fills fuzz/corpus/ from the project's samples, and from the small models and images below each FOLDER.

usage: seed.py FIRECOOK [FOLDER...]
"""

import base64
import json
import struct
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import zstandard

HERE = Path(__file__).resolve().parent
LARGEST_MODEL = 40_000
LARGEST_PACK = 16_000
IMAGE_ENDINGS = {".bmp", ".gif", ".jpeg", ".jpg", ".ktx2", ".png", ".tga", ".tif", ".tiff", ".webp"}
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
    corpus = {target: HERE / "corpus" / target for target in ("chunk", "gltf", "image", "pack", "scene")}
    for folder in corpus.values():
        folder.mkdir(parents=True, exist_ok=True)
    (corpus["scene"] / "seed").write_bytes(SCENE)
    (corpus["pack"] / "clusters").write_bytes((HERE.parent / "tests/golden/clusters.pack").read_bytes())
    for pack in (HERE.parent / "tests/golden/shipping").rglob("*.pack"):
        (corpus["pack"] / pack.stem).write_bytes(pack.read_bytes())

    folders = [HERE.parent / "assets", *map(Path, sys.argv[2:])]
    files = [file for folder in folders for file in sorted(folder.rglob("*"))]
    for number, image in enumerate(file for file in files if file.suffix.lower() in IMAGE_ENDINGS):
        if image.is_file() and image.stat().st_size <= LARGEST_MODEL:
            (corpus["image"] / f"seed-{number}").write_bytes(image.read_bytes())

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
