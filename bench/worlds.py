#!/usr/bin/env python3
"""Writes large glTF scenes of the shapes that studios bring, each with a camera named "view".

It needs numpy and Pillow.
"""

import argparse
import io
import json
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from PIL import Image

# A numpy array, or a sequence that numpy takes for one.
Array = Any
# Positions, normals, UVs and indices.
Shape = tuple[Array, Array, Array, Array]
# Where the camera starts, and what it looks at.
Shot = tuple[Array, Array]


class Glb:
    def __init__(self, is_flat: bool = False) -> None:
        self.is_flat = is_flat
        self.blob = bytearray()
        tables = "accessors bufferViews meshes materials images textures nodes".split()
        self.json: dict[str, list[dict[str, Any]]] = {name: [] for name in tables}
        self.lights: list[dict[str, Any]] = []

    def add(self, table: str, item: dict[str, Any]) -> int:
        self.json[table].append(item)
        return len(self.json[table]) - 1

    def view(self, data: bytes) -> int:
        self.blob += bytes(-len(self.blob) % 4)
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.blob), "byteLength": len(data)})
        self.blob += data
        return index

    def accessor(self, values: Array, bounded: bool = False) -> int:
        is_index = values.ndim == 1
        values = np.ascontiguousarray(values, np.uint32 if is_index else np.float32)
        item = {
            "bufferView": self.view(values.tobytes()),
            "componentType": 5125 if is_index else 5126,
            "count": len(values),
            "type": "SCALAR" if is_index else f"VEC{values.shape[1]}",
        }
        if bounded:
            item |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return self.add("accessors", item)

    def material(self, color: Array = (1, 1, 1), texels: Array = None, **more: object) -> int:
        pbr = {"baseColorFactor": [*map(float, color), 1], "metallicFactor": 0, "roughnessFactor": 0.7}
        if texels is not None:
            png = io.BytesIO()
            Image.fromarray(texels).save(png, "png", compress_level=1)
            image = self.add("images", {"bufferView": self.view(png.getvalue()), "mimeType": "image/png"})
            pbr["baseColorTexture"] = {"index": self.add("textures", {"source": image})}
        return self.add("materials", {"pbrMetallicRoughness": pbr, **more})

    def mesh(self, *parts: tuple[Shape, int]) -> int:
        """Each part is a shape and its material."""
        if self.is_flat:
            parts = tuple((flat_shaded(shape), material) for shape, material in parts)
        return self.add(
            "meshes",
            {
                "primitives": [
                    {
                        "attributes": {
                            "POSITION": self.accessor(points, True),
                            "NORMAL": self.accessor(normals),
                            "TEXCOORD_0": self.accessor(uvs),
                        },
                        "indices": self.accessor(corners.ravel()),
                        "material": material,
                    }
                    for (points, normals, uvs, corners), material in parts
                ]
            },
        )

    def place(self, mesh: int, at: Array = (0, 0, 0), turn: float = 0.0, scale: float = 1.0) -> None:
        self.add(
            "nodes",
            {
                "mesh": mesh,
                "translation": [*map(float, at)],
                "scale": [float(scale)] * 3,
                "rotation": [0, float(np.sin(turn / 2)), 0, float(np.cos(turn / 2))],
            },
        )

    def light(self, light: dict[str, Any], **node: object) -> None:
        self.lights.append(light)
        self.add("nodes", {"extensions": {"KHR_lights_punctual": {"light": len(self.lights) - 1}}, **node})

    def sun(self) -> None:
        self.light({"type": "directional", "intensity": 3}, matrix=look((0, 0, 0), (-0.5, -1, -0.35)))

    def write(self, path: Path, eye: Array, target: Array) -> None:
        """The camera rides a dolly that pans, and goes a fifth of the way to the target and back in four seconds."""
        ahead = np.subtract(target, eye, dtype=float)
        dolly = self.add(
            "nodes", {"name": "dolly", "translation": [*map(float, eye)], "children": [len(self.json["nodes"]) + 1]}
        )
        self.add("nodes", {"name": "view", "camera": 0, "matrix": look((0, 0, 0), ahead)})
        times = self.add(
            "accessors",
            {
                "bufferView": self.view(np.array([0, 2, 4], np.float32).tobytes()),
                "componentType": 5126,
                "count": 3,
                "type": "SCALAR",
                "min": [0],
                "max": [4],
            },
        )
        keys = {
            "translation": np.array([eye, eye + ahead * (0.2, 0, 0.2), eye]),
            "rotation": np.array([(0, np.sin(a), 0, np.cos(a)) for a in (0, 0.1, 0)]),
        }
        flight = {
            "name": "flight",
            "samplers": [{"input": times, "output": self.accessor(values)} for values in keys.values()],
            "channels": [{"sampler": n, "target": {"node": dolly, "path": part}} for n, part in enumerate(keys)],
        }
        document = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": list(range(dolly + 1))}],
            "animations": [flight],
            "cameras": [{"type": "perspective", "perspective": {"yfov": 0.9, "znear": 0.05}}],
            "buffers": [{"byteLength": len(self.blob)}],
            **{name: items for name, items in self.json.items() if items},
        }
        if self.lights:
            document |= {
                "extensionsUsed": ["KHR_lights_punctual"],
                "extensions": {"KHR_lights_punctual": {"lights": self.lights}},
            }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        self.blob += bytes(-len(self.blob) % 4)
        with open(path, "wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.blob), len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", len(self.blob), b"BIN\0"))
            file.write(self.blob)


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


def look(eye: Array, target: Array) -> list[float]:
    back = unit(np.subtract(eye, target, dtype=float))
    right = unit(np.cross((0, 1, 0), back))
    return [*right, 0, *np.cross(back, right), 0, *back, 0, *map(float, eye), 1]


def waves(random: Generator, octaves: int) -> Callable[[Array], Array]:
    """A field over space whose detail halves in size and height with each octave."""
    terms = [
        (unit(random.normal(size=3)) * 2.0**n * random.uniform(2, 4), random.uniform(0, 7), 0.52**n)
        for n in range(octaves)
        for _ in range(4)
    ]
    return lambda points: sum(np.sin(points @ along + phase) * height for along, phase, height in terms) / 4


def sheet(points: Array) -> Shape:
    """A shape from a grid of points."""
    rows, columns, _ = points.shape
    normals = unit(np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)))
    uvs = np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)))
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    corners = first + [0, 1, columns + 1, 0, columns + 1, columns]
    return points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), corners


def flat_shaded(shape: Shape) -> Shape:
    """The same shape, in which each triangle has vertices and a normal of its own."""
    points, uvs = (shape[stream][shape[3].ravel()] for stream in (0, 2))
    normals = unit(np.cross(points[1::3] - points[::3], points[2::3] - points[::3]))
    return points, np.repeat(normals, 3, axis=0), uvs, np.arange(len(points))


def joined(shapes: Sequence[Shape]) -> Shape:
    starts = np.cumsum([0] + [len(shape[0]) for shape in shapes])
    points, normals, uvs = (np.vstack([shape[n] for shape in shapes]) for n in range(3))
    return points, normals, uvs, np.vstack([shape[3] + start for shape, start in zip(shapes, starts, strict=False)])


def cube_faces(cells: int) -> list[Array]:
    u, v = np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2)
    return [
        np.roll(np.dstack([u * side, v, np.full_like(u, side)]), axis, axis=2) for axis in range(3) for side in (1, -1)
    ]


def rock(random: Generator, triangles: float) -> Shape:
    """A closed surface of about unit radius, in six UV charts."""
    cells = max(2, round((triangles / 12) ** 0.5))
    field = waves(random, max(1, int(np.log2(cells)) - 1))
    return joined([sheet(unit(face) * (1 + 0.16 * field(unit(face)))[..., None]) for face in cube_faces(cells)])


def boxes(centers: Array, halves: Array) -> Shape:
    points, normals, uvs, corners = joined([sheet(face) for face in cube_faces(1)])
    count = len(centers)
    return (
        (points * np.reshape(halves, (-1, 1, 3)) + np.reshape(centers, (-1, 1, 3))).reshape(-1, 3),
        np.tile(normals, (count, 1)),
        np.tile(uvs, (count, 1)),
        (corners + 24 * np.arange(count)[:, None, None]).reshape(-1, 6),
    )


def mottled(random: Generator, side: int) -> Array:
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    grain = np.fft.irfft2(np.fft.rfft2(random.standard_normal((side, side))) / (frequency + 0.01) ** 1.3)
    return (
        (
            (random.uniform(100, 170) + random.uniform(-14, 14, 3) + (10, 0, -14))
            * (1 + 0.15 * grain[..., None] / grain.std())
        )
        .clip(0, 255)
        .astype(np.uint8)
    )


def ground(glb: Glb, half: float) -> None:
    glb.place(glb.mesh((boxes([(0, -1, 0)], [(half, 1, half)]), glb.material((0.12, 0.13, 0.1)))))


def scan(glb: Glb, random: Generator, size: float) -> Shot:
    """One textured mesh of 8 million triangles, seen from close by."""
    glb.place(glb.mesh((rock(random, 8e6 * size), glb.material(texels=mottled(random, 2048)))))
    return (0.3, 0.5, 1.5), (0, 0, 0)


def terrain(glb: Glb, random: Generator, size: float) -> Shot:
    """One height field of 8 million triangles under a sun, seen from its surface."""
    side, field = round(2048 * size**0.5), waves(random, 9)
    x, z = np.meshgrid(np.linspace(-1, 1, side), np.linspace(1, -1, side))
    flat = np.dstack([x, 0 * x, z])
    glb.place(
        glb.mesh((sheet(np.dstack([x, 0.06 * field(flat), z]) * 2000), glb.material(texels=mottled(random, 2048))))
    )
    glb.sun()
    height = 120 * field(np.array([0, 0, 0.8])) + 40
    return (0, height, 1600), (0, height - 200, 0)


def boulders(glb: Glb, random: Generator, size: float) -> Shot:
    """Four meshes of a million triangles, placed 10,000 times under a sun."""
    meshes = [glb.mesh((rock(random, 1e6 * size), glb.material(texels=mottled(random, 1024)))) for _ in range(4)]
    side = round(100 * size**0.5)
    for n in range(side * side):
        at = np.array([n % side - side / 2, 0.2, -(n // side)]) * 3 + random.uniform(-0.5, 0.5, 3)
        glb.place(meshes[n % 4], at, random.uniform(0, 7), random.uniform(0.8, 1.5))
    ground(glb, 3 * side)
    glb.sun()
    return (0, 5, 4), (0, 0, -20)


def streets(glb: Glb, random: Generator, size: float) -> int:
    side: int = round(64 * size**0.5)
    paints = [glb.material(texels=mottled(random, 256)) for _ in range(round(500 * size) + 2)]
    props = [glb.mesh((rock(random, 5000), paints[n % len(paints)])) for n in range(20)]
    for n in range(side * side):
        at, floors, half = (
            np.array([n % side - side // 2 + 0.5, 0, -(n // side)]) * 30,
            random.integers(4, 14),
            random.uniform(9, 11),
        )
        sills = [
            np.array([along, 3 * floor + 1.5, half]) * (1, 1, sign)
            for floor in range(floors)
            for along in np.linspace(-7, 7, 6)
            for sign in (1, -1)
        ]
        sills += [sill[::-1] for sill in sills]
        walls, trim = (
            boxes([(0, 1.5 * floors, 0)], [(half, 1.5 * floors, half)]),
            boxes(sills, [(0.6, 0.8, 0.6)] * len(sills)),
        )
        glb.place(glb.mesh((walls, int(random.choice(paints))), (trim, int(random.choice(paints)))), at)
        for angle in random.uniform(0, 2 * np.pi, 50):
            around = np.array([np.cos(angle), 0, np.sin(angle)])
            glb.place(
                props[random.integers(20)],
                at + around / abs(around).max() * 13 + (0, 0.4, 0),
                angle,
                random.uniform(0.3, 0.8),
            )
    ground(glb, 30 * side)
    return side


def city(glb: Glb, random: Generator, size: float) -> Shot:
    """4,096 different buildings, 500 textures and 200,000 props under a sun, seen from a street."""
    streets(glb, random, size)
    glb.sun()
    return (0, 1.7, 5), (18, 6, -100)


def night(glb: Glb, random: Generator, size: float) -> Shot:
    """The city under 8,192 street lamps."""
    side = streets(glb, random, size)
    for n in range(2 * side * side):
        at = [(n // 2 % side - side // 2) * 30 + 15 * (n % 2), 5, -(n // 2 // side) * 30 + 15 * (n % 2)]
        glb.light(
            {"type": "point", "intensity": 120, "range": 25, "color": random.uniform(0.5, 1, 3).tolist()},
            translation=at,
        )
    return (0, 1.7, 5), (18, 6, -100)


def plant(glb: Glb, random: Generator, size: float) -> Shot:
    """A CAD assembly: 100,000 different parts of 300 triangles, in 200 plain materials, all in view."""
    paints = [glb.material(random.uniform(0.1, 0.9, 3)) for _ in range(200)]
    kinds, count = [rock(random, 300) for _ in range(50)], round(1e5 * size)
    for n in range(count):
        (points, normals, uvs, corners), stretch = kinds[n % 50], random.uniform(0.3, 1.5, 3)
        part = points * stretch, unit(normals / stretch), uvs, corners
        glb.place(
            glb.mesh((part, paints[random.integers(200)])), random.uniform(-1, 1, 3) * (100, 20, 100) * size ** (1 / 3)
        )
    return np.array([130, 110, 170]) * size ** (1 / 3), (0, 0, 0)


def forest(glb: Glb, random: Generator, size: float) -> Shot:
    """100,000 trees, each of 2,000 alpha-tested leaves, under a sun."""
    u, v = np.meshgrid(*[np.linspace(-1, 1, 128)] * 2)
    texels = np.dstack([mottled(random, 128) * (0.4, 0.9, 0.3), 255 * (abs(u) < 0.6 * (1 - v * v))]).astype(np.uint8)
    leaf, bark = glb.material(texels=texels, alphaMode="MASK", doubleSided=True), glb.material((0.2, 0.12, 0.06))
    card = np.dstack([*np.meshgrid([-0.25, 0.25], [-0.25, 0.25]), np.zeros((2, 2))])

    def crown() -> Shape:
        places = unit(random.normal(size=(2000, 3))) * random.uniform(0.3, 1, (2000, 1)) ** 0.5 * (2.5, 3, 2.5) + (
            0,
            7,
            0,
        )
        return joined([sheet(card @ np.linalg.qr(random.normal(size=(3, 3)))[0] + place) for place in places])

    trees = [glb.mesh((crown(), leaf), (boxes([(0, 3, 0)], [(0.2, 3, 0.2)]), bark)) for _ in range(5)]
    half = 1000 * size**0.5
    for n in range(round(1e5 * size)):
        glb.place(
            trees[n % 5],
            (random.uniform(-half, half), 0, random.uniform(-2 * half, 0)),
            random.uniform(0, 7),
            random.uniform(0.7, 1.3),
        )
    ground(glb, 2 * half)
    glb.sun()
    return (0, 22, 10), (0, 0, -90)


WORLDS = {world.__name__: world for world in (scan, terrain, boulders, city, night, plant, forest)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"{name:10}{world.__doc__}" for name, world in WORLDS.items()),
    )
    parser.add_argument("world", choices=WORLDS)
    parser.add_argument("output", type=Path)
    parser.add_argument("--size", type=float, default=1, help="multiplies the counts")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--flat", action="store_true", help="gives each triangle its own normal")
    options = parser.parse_args()
    glb = Glb(options.flat)
    glb.write(options.output, *WORLDS[options.world](glb, np.random.default_rng(options.seed), options.size))
