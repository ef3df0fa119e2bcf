"""Writes a large glTF level from a seed: rocks of 500 to 5,000 triangles, and 2K PNG textures in sets of three.

No two meshes and no two textures are alike, so the cooker can share nothing. Needs numpy.
"""

import argparse
import json
import struct
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

SIDE, BAND_ROWS, BANDS = 2048, 32, 48
KINDS = ["albedo", "normal", "surface"]


def noise(random: np.random.Generator) -> NDArray[np.float64]:
    """One band, with a deviation of 1, whose detail fades as a photograph's does."""
    frequency = np.hypot(np.fft.fftfreq(BAND_ROWS)[:, None], np.fft.rfftfreq(SIDE)[None, :])
    band = np.fft.irfft2(np.fft.rfft2(random.standard_normal((BAND_ROWS, SIDE))) / (frequency + 0.01) ** 1.5)
    return np.asarray(band / band.std())


def paint(kind: str, random: np.random.Generator) -> NDArray[np.uint8]:
    first, second = noise(random), noise(random)
    if kind == "albedo":
        color = random.uniform(60, 190, 3) * (1 + 0.2 * first[..., None]) + second[..., None] * random.normal(0, 5, 3)
    elif kind == "normal":
        normal = np.dstack([*np.gradient(first), np.ones_like(first)])
        color = 127.5 + 127.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True)
    else:
        color = np.dstack([np.full_like(first, 255), 150 + 35 * first, 255 * (second - 0.5)])
    return np.asarray(color.round().clip(0, 255), np.uint8)


def filtered(band: NDArray[np.uint8]) -> bytes:
    """PNG rows under the Paeth filter. The first is under Sub, so that the band can follow any other."""
    padded = np.pad(band.reshape(BAND_ROWS, -1).astype(np.int16), ((1, 0), (3, 0)))
    left, up, corner = padded[1:, :-3], padded[:-1, 3:], padded[:-1, :-3]
    misses = np.abs(np.stack([up - corner, left - corner, left + up - 2 * corner]))
    rows = padded[1:, 3:] - np.choose(misses.argmin(axis=0), [left, up, corner])
    return np.hstack([np.array([[1]] + [[4]] * (BAND_ROWS - 1)), rows]).astype(np.uint8).tobytes()


def deflated(rows: bytes) -> bytes:
    compressor = zlib.compressobj(wbits=-15)
    return compressor.compress(rows) + compressor.flush(zlib.Z_FULL_FLUSH)


def write_textures(folder: Path, count: int, random: np.random.Generator) -> list[str]:
    """Each is its own sequence of ready bands, since compressing a thousand would take longer than cooking them."""
    plain = {kind: [filtered(paint(kind, random)) for _ in range(BANDS)] for kind in KINDS}
    packed = {kind: [deflated(rows) for rows in bands] for kind, bands in plain.items()}
    names = []
    for index in range(count):
        kind, order, adler = KINDS[index % 3], random.integers(BANDS, size=SIDE // BAND_ROWS), 1
        for band in order:
            adler = zlib.adler32(plain[kind][band], adler)
        stream = b"\x78\x9c" + b"".join(packed[kind][band] for band in order) + b"\x03\x00" + struct.pack(">I", adler)
        chunks = [b"IHDR" + struct.pack(">II5B", SIDE, SIDE, 8, 2, 0, 0, 0), b"IDAT" + stream, b"IEND"]
        framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
        names.append(f"{kind}{index // 3}.png")
        (folder / names[-1]).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return names


def rock(random: np.random.Generator) -> list[NDArray[Any]]:
    """The positions, normals, UVs and indices of a dented sphere."""
    cells = int(random.integers(16, 51))
    u, v = np.meshgrid(np.linspace(0, 1, cells + 1), np.linspace(0, 1, cells + 1))
    around, ring = 2 * np.pi * (u % 1), np.sin(np.pi * v).round(9)
    outward = np.dstack([ring * np.cos(around), np.cos(np.pi * v), ring * np.sin(around)]).reshape(-1, 3) + 0.0
    waves, heights = random.normal(0, 3, (3, 6)), random.uniform(0, 0.06, 6)
    radius = (1 + np.sin(outward @ waves) @ heights)[:, None]
    slope = (np.cos(outward @ waves) * heights) @ waves.T
    normals = outward * radius - (slope - outward * (slope * outward).sum(axis=1, keepdims=True))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    corners = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    indices = corners + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])
    floats = [outward * radius, normals, np.dstack([u, v]).reshape(-1, 2)]
    return [*(array.astype("<f4") for array in floats), indices.astype("<u2").reshape(-1, 1)]


def add_accessor(document: dict[str, Any], buffer: BinaryIO, array: NDArray[Any]) -> int:
    document["bufferViews"].append({"buffer": 0, "byteOffset": buffer.tell(), "byteLength": array.nbytes})
    buffer.write(array.tobytes())
    document["accessors"].append(
        {
            "bufferView": len(document["bufferViews"]) - 1,
            "componentType": 5126 if array.itemsize == 4 else 5123,
            "type": ["SCALAR", "VEC2", "VEC3"][array.shape[1] - 1],
            "count": len(array),
            "min": array.min(axis=0).tolist(),
            "max": array.max(axis=0).tolist(),
        }
    )
    return len(document["accessors"]) - 1


def material(first: int, texture_count: int) -> dict[str, Any]:
    made: dict[str, Any] = {
        "name": f"stone{first // 3}",
        "pbrMetallicRoughness": {"baseColorTexture": {"index": first}},
    }
    if first + 1 < texture_count:
        made["normalTexture"] = {"index": first + 1}
    if first + 2 < texture_count:
        made["pbrMetallicRoughness"]["metallicRoughnessTexture"] = {"index": first + 2}
    return made


def write_level(folder: Path, meshes: int, textures: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    document: dict[str, Any] = {name: [] for name in ("nodes", "meshes", "accessors", "bufferViews")}
    document |= {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(meshes))}],
        "images": [{"uri": name} for name in write_textures(folder, textures, random)],
        "textures": [{"source": index} for index in range(textures)],
        "materials": [material(first, textures) for first in range(0, textures, 3)],
    }
    across = int(meshes**0.5) + 1
    with (folder / "level.bin").open("wb") as buffer:
        for index in range(meshes):
            *attributes, indices = (add_accessor(document, buffer, array) for array in rock(random))
            primitive = {
                "attributes": dict(zip(["POSITION", "NORMAL", "TEXCOORD_0"], attributes, strict=True)),
                "indices": indices,
                "material": index % len(document["materials"]),
            }
            document["meshes"].append({"name": f"rock{index}", "primitives": [primitive]})
            document["nodes"].append({"mesh": index, "translation": [index % across * 3, 0, index // across * 3]})
        document["buffers"] = [{"uri": "level.bin", "byteLength": buffer.tell()}]
    (folder / "level.gltf").write_text(json.dumps(document))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--meshes", type=int, default=1500)
    parser.add_argument("--textures", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write_level(options.folder, options.meshes, options.textures, options.seed)
