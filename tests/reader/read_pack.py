#!/usr/bin/env python3
"""Reads a pack into plain data, and as a program prints a summary of one: read_pack.py PACK

This follows docs/pack-format.md and shares no code with the cooker, so that it tests the page. It checks the container
and the encoding, but leaves the rules about values to `firecook validate`. Enumerations stay numbers.
"""

from __future__ import annotations

import math
import struct
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_intdigest as checksum
from xxhash import xxh3_128_intdigest as content_checksum

from encoding import PackError, require
from read_chunk import read_chunk

Record = dict[str, Any]
Vector = tuple[float, ...]

SIGNATURE = b"\x89FPK\r\n\x1a\n"
FORMAT_VERSION = 1
TAGS = (
    "META IMGS TXTR MATL MESH OBJS VARS SKIN LITE CAMS ENVS CURV CLIP TEXL VERT INDX JNTS KTIM KVAL "
    "NODE NTXT NOBJ NWGT HIER CLUS SHRD MODL PLAY LOOK NSHD COLL CDAT SUNS STEX ZSTD"
).split()
NONE = 0xFFFFFFFF
# For each image format, a block's side and its bytes.
BLOCKS = [(1, 4), (1, 4), (4, 8), (4, 16), (4, 16), (4, 16), (1, 4)]
# Version 2 of IMGS adds these, each linear and then sRGB.
BLOCKS += [(side, 16) for side in (4, 5, 6, 8, 10, 12) for _ in range(2)]


def read_container(data: bytes) -> tuple[dict[tuple[str, int], bytes], list[str]]:
    """Returns the known sections by tag and index, and the tags of those that were skipped."""
    require(len(data) >= 64 and data[:8] == SIGNATURE, "not a pack")
    version, count, length, table_at, table_sum, zero, header_sum = struct.unpack_from("<IIQQQ16sQ", data, 8)
    # The checksum comes first, so that a damaged version is not taken for a later format.
    require(checksum(data[:56]) == header_sum, "the header's checksum does not match")
    require(version == FORMAT_VERSION, f"format {version} is not supported")
    require(not any(zero), "the header's reserved bytes are not zero")
    require(length == len(data), f"the file has {len(data)} bytes, not {length}")
    require(table_at >= 64 and table_at % 64 == 0 and table_at + 40 * count == length, "the table is misplaced")
    require(checksum(data[table_at:]) == table_sum, "the table's checksum does not match")

    sections, skipped, seen, end = {}, [], set(), 64
    for raw, index, version, flags, zero, at, size, expected in struct.iter_unpack("<4sIHHIQQQ", data[table_at:]):
        tag = raw.decode("ascii", "backslashreplace")
        require(flags <= 1 and zero == 0, f"{tag} has reserved bits set")
        require(raw.isalnum(), f"the tag {raw!r} is not of letters and digits")
        require((tag, index, version) not in seen, f"{tag} comes twice")
        require(at % 64 == 0 and end <= at and at + size <= table_at, f"{tag} is misplaced")
        require(not any(data[end:at]), f"the padding before {tag} is not zero")
        seen.add((tag, index, version))
        end = at + size
        require(checksum(data[at:end]) == expected, f"the checksum of {tag} does not match")
        is_known = tag in TAGS and (version == 1 or (tag, version) == ("IMGS", 2))
        if is_known and (index == 0 or tag in ("TEXL", "ZSTD")):
            sections[tag, index] = data[at:end]
        else:
            require(flags == 0, f"the required section {tag}, version {version}, is not supported")
            skipped.append(tag)
    require(not any(data[end:table_at]), "the padding before the table is not zero")
    return sections, skipped


def part(data: bytes, start: int, length: int) -> bytes:
    require(start + length <= len(data), "a read passes the end of its section")
    return data[start : start + length]


def elements(data: bytes, layout: str) -> list[Any]:
    """Splits an array by a `struct` layout, into numbers if that has one field and into tuples if it has more."""
    require(len(data) % struct.calcsize("<" + layout) == 0, "an array ends within an element")
    return [row[0] if len(row) == 1 else row for row in struct.iter_unpack("<" + layout, data)]


def groups(items: Sequence[Any], size: int) -> list[tuple[Any, ...]]:
    require(size > 0 and len(items) % size == 0, "an array ends within a group")
    return [tuple(items[at : at + size]) for at in range(0, len(items), size)]


def utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise PackError("text is not UTF-8") from error


def snorm(element: int) -> float:
    return max(element / 32767, -1.0)


def direction(element: tuple[int, int]) -> Vector:
    x, y = map(snorm, element)
    z = 1 - abs(x) - abs(y)
    if z < 0:
        x, y = (1 - abs(y)) * (1 if x >= 0 else -1), (1 - abs(x)) * (1 if y >= 0 else -1)
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length)


def shared_exponent(texel: int) -> Vector:
    """The red, green and blue of a texel of image format 6."""
    return tuple(math.ldexp(texel >> shift & 511, (texel >> 27) - 24) for shift in (0, 9, 18))


def node_matrix(translation: Vector, rotation: Vector, scale: Vector, shear: Vector) -> list[Vector]:
    """`T * R * S` as the images of the x, y and z axes, then the translation."""
    x, y, z, w = rotation
    rows = [
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    columns = [(scale[0], 0.0, 0.0), (shear[0], scale[1], 0.0), (shear[1], shear[2], scale[2])]
    return [tuple(a * i + b * j + c * k for a, b, c in rows) for i, j, k in columns] + [translation]


class Cursor:
    """A place in a table. Python evaluates a display from left to right, so a record reads as it is written."""

    def __init__(self, sections: dict[tuple[str, int], bytes], tag: str) -> None:
        self.sections = sections
        self.data = sections.get((tag, 0), b"")
        self.at = 0

    def take(self, length: int) -> bytes:
        self.at += length
        return part(self.data, self.at - length, length)

    def get(self, layout: str) -> Any:  # noqa: ANN401 (the layout decides the type)
        return elements(self.take(struct.calcsize("<" + layout)), layout)[0]

    def case(self, layout: str, count: int) -> int:
        value: int = self.get(layout)
        require(value < count, f"{value} is not a listed value")
        return value

    def flag(self) -> bool:
        return self.case("B", 2) == 1

    def text(self) -> str:
        return utf8(self.take(self.get("Q")))

    def option(self, layout: str) -> Any:  # noqa: ANN401
        return self.get(layout) if self.flag() else None

    def many(self, read: Callable[[], Any]) -> list[Any]:
        return [read() for _ in range(self.get("Q"))]

    def slice(self, tag: str) -> bytes:
        offset, length = self.get("2Q")
        require(offset % 16 == 0, f"a slice of {tag} is not aligned")
        return part(self.sections.get((tag, 0), b""), offset, length)

    def array(self, tag: str, layout: str) -> list[Any]:
        return elements(self.slice(tag), layout)


def read_meta(c: Cursor) -> Record:
    return {"scene_name": c.text(), "scene_extras": c.text(), "copyright": c.text(), "xmp": c.text()}


def read_image(c: Cursor) -> Record:
    return {
        "name": c.text(),
        "width": c.get("I"),
        "height": c.get("I"),
        "mip_count": c.get("I"),
        "format": c.case("B", len(BLOCKS)),
        "shape": c.case("B", 2),
        "swizzle": c.get("4B"),
    }


def read_levels(image: Record, texels: bytes) -> list[Record]:
    side, size = BLOCKS[image["format"]]
    levels, at = [], 0
    for level in range(image["mip_count"]):
        width, height = max(1, image["width"] >> level), max(1, image["height"] >> level)
        length = math.ceil(width / side) * math.ceil(height / side) * size
        faces = [part(texels, at + face * length, length) for face in range(6 if image["shape"] == 1 else 1)]
        at += length * len(faces)
        levels.append({"width": width, "height": height, "faces": faces})
    require(at == len(texels), "an image has more texels than its levels hold")
    return levels


def read_texture(c: Cursor) -> Record:
    return {
        "name": c.text(),
        "image": c.get("I"),
        "magnify": c.get("B"),
        "minify": c.get("B"),
        "mip": c.option("B"),
        "wrap": c.get("2B"),
    }


def read_texture_use(c: Cursor) -> Record:
    return {
        "texture": c.get("I"),
        "uv_set": c.get("B"),
        "offset": c.get("2f"),
        "rotation": c.get("f"),
        "scale": c.get("2f"),
    }


def read_material(c: Cursor) -> Record:
    return {
        "name": c.text(),
        "extras": c.text(),
        "shading": c.get("B"),
        "alpha_mode": c.get("B"),
        "double_sided": c.flag(),
        "parameters": dict(c.many(lambda: (c.get("B"), c.many(lambda: c.get("f"))))),
        "textures": dict(c.many(lambda: (c.get("B"), read_texture_use(c)))),
    }


def read_uv_set(c: Cursor) -> list[Vector]:
    data, quantisation = c.slice("VERT"), c.option("4f")
    if quantisation is None:
        return elements(data, "2f")
    offset_u, offset_v, scale_u, scale_v = quantisation
    return [(offset_u + scale_u * u / 65535, offset_v + scale_v * v / 65535) for u, v in elements(data, "2H")]


def read_mesh(c: Cursor) -> Record:
    mesh = {
        "name": c.text(),
        "topology": c.case("B", 3),
        "bounds": c.get("6f"),
        "positions": c.array("VERT", "3f"),
        "normals": [direction(element) for element in c.array("VERT", "2h")],
        # The fourth number is the bitangent's sign, as in glTF.
        "tangents": [(*direction(element), -1.0 if element[0] & 1 else 1.0) for element in c.array("VERT", "2h")],
        "uv_sets": c.many(lambda: read_uv_set(c)),
        "colors": groups([number / 65535 for number in c.array("VERT", "H")], 4),
    }
    vertex_count = len(mesh["positions"])
    require(vertex_count > 0, "a mesh has no vertices")
    pairs = [(element[n], element[4 + n] / 65535) for element in c.array("VERT", "8H") for n in range(4)]
    mesh["influences"] = groups(pairs, len(pairs) // vertex_count) if pairs else []
    mesh["joint_bounds"] = c.array("VERT", "6f")
    mesh["morph_targets"] = c.many(lambda: (c.text(), c.get("f")))
    starts = c.array("VERT", "I")
    deltas = [(key >> 8, key & 255, (x, y, z)) for key, x, y, z in c.array("VERT", "I3f")]
    # For each vertex, its deltas as a target, an attribute and an offset.
    mesh["morph_deltas"] = [deltas[starts[n] : starts[n + 1]] for n in range(len(starts) - 1)]
    mesh["index_bytes"] = c.get("B")
    require(mesh["index_bytes"] in (2, 4), "indices have neither 2 bytes nor 4")
    layout = "H" if mesh["index_bytes"] == 2 else "I"
    mesh["indices"] = c.array("INDX", layout)
    mesh["lods"] = c.many(lambda: (c.array("INDX", layout), c.get("f")))
    return mesh


def read_hierarchy(c: Cursor) -> Record:
    """The further levels stay bytes, since their width is their mesh's."""
    return {
        "mesh": c.get("I"),
        "fingerprint": c.get("Q"),
        "clusters": [
            {
                "spheres": groups(row[:12], 4),
                "errors": row[12:14],
                "first_triangle": row[14],
                "triangle_count": row[15],
                "insets": row[16:],
            }
            for row in c.array("CLUS", "14fI4B")
        ],
        "further_lods": c.many(lambda: (c.slice("CLUS"), c.get("f"))),
    }


def read_object(c: Cursor) -> Record:
    return {
        "name": c.text(),
        "extras": c.text(),
        "mesh": c.get("I"),
        "material": c.get("I"),
        "variants": c.many(lambda: c.get("2I")),
    }


def read_skin(c: Cursor) -> Record:
    return {
        "name": c.text(),
        "joints": c.array("JNTS", "I"),
        "joint_from_mesh": [groups(matrix, 3) for matrix in c.array("JNTS", "12f")],
    }


def read_light(c: Cursor) -> Record:
    light = {"name": c.text(), "kind": c.case("I", 3)}
    if light["kind"] == 2:
        light.update(inner_angle=c.get("f"), outer_angle=c.get("f"))
    return {**light, "color": c.get("3f"), "intensity": c.get("f"), "range": c.option("f")}


def read_camera(c: Cursor) -> Record:
    camera = {"name": c.text(), "projection": c.case("I", 2)}
    if camera["projection"] == 0:
        return {**camera, "y_fov": c.get("f"), "aspect": c.option("f"), "near": c.get("f"), "far": c.option("f")}
    return {**camera, "half_width": c.get("f"), "half_height": c.get("f"), "near": c.get("f"), "far": c.get("f")}


def read_environment(c: Cursor) -> Record:
    return {
        "name": c.text(),
        "diffuse": c.get("I"),
        "specular": c.get("I"),
        "sky": c.option("I"),
        "intensity": c.get("f"),
    }


def read_curve(c: Cursor) -> Record:
    interpolation, snorm16, components, times = c.case("B", 3), c.flag(), c.get("I"), c.array("KTIM", "f")
    values = groups([snorm(n) for n in c.array("KVAL", "h")] if snorm16 else c.array("KVAL", "f"), components)
    keys = groups(values, 3) if interpolation == 2 else values
    require(len(keys) == len(times), "a curve's times and values differ in number")
    return {"interpolation": interpolation, "snorm16": snorm16, "times": times, "keys": keys}


def read_binding(c: Cursor) -> tuple[int, ...]:
    """A curve, the case of its target, and that case's fields."""
    layouts = ["I", "I", "I", "I", "II", "I", "IB", "IBB", "IB", "IB"]
    curve, case = c.get("I"), c.case("I", len(layouts))
    return (curve, case, *map(c.get, layouts[case]))


def read_clip(c: Cursor) -> Record:
    return {"name": c.text(), "duration": c.get("f"), "autoplay": c.flag(), "bindings": c.many(lambda: read_binding(c))}


def read_node(c: Cursor) -> Record:
    def optional_id() -> int | None:
        value: int = c.get("I")
        return None if value == NONE else value

    def span(tag: str, element_size: int) -> bytes:
        start, length = c.get("2I")
        return part(c.sections.get((tag, 0), b""), start * element_size, length * element_size)

    parent, flags = optional_id(), c.case("I", 4)
    transform = {"translation": c.get("3f"), "rotation": c.get("4f"), "scale": c.get("3f"), "shear": c.get("3f")}
    return {
        "parent": parent,
        "visible": bool(flags & 1),
        "casts_shadow": bool(flags & 2),
        **transform,
        "matrix": node_matrix(**transform),
        "name": utf8(span("NTXT", 1)),
        "extras": utf8(span("NTXT", 1)),
        "objects": elements(span("NOBJ", 4), "I"),
        "weights": elements(span("NWGT", 4), "f"),
        "skin": optional_id(),
        "light": optional_id(),
        "camera": optional_id(),
    }


def read_shared(c: Cursor) -> Record:
    return {"image": c.get("I"), "hash": int.from_bytes(c.take(16), "little"), "folder": c.text()}


def read_models(c: Cursor) -> Record:
    return {"is_bundle": c.flag(), "objects": dict(c.many(lambda: (c.text(), c.many(lambda: c.get("I")))))}


def read_playback(c: Cursor) -> Record:
    return {
        "clip": c.get("I"),
        "speed": c.get("f"),
        "phase": c.get("f"),
        "markers": c.many(lambda: (c.text(), c.get("f"))),
        "root_motion": {"node": c.option("I"), "translation": c.get("I"), "heading": c.get("I")} if c.flag() else None,
    }


def read_look(c: Cursor) -> Record:
    return {
        "style": c.case("B", 2) if c.flag() else None,
        "exposure": ("auto" if c.case("I", 2) else c.get("f")) if c.flag() else None,
        "sky": c.flag() if c.flag() else None,
        "sky_rotation": c.option("f"),
        "sky_intensity": c.option("f"),
    }


def read_collision_mesh(c: Cursor) -> Record:
    return {"shape": c.case("B", 2), "positions": c.array("CDAT", "3f"), "triangles": c.array("CDAT", "3I")}


def read_colliders(c: Cursor) -> Record:
    return {"meshes": c.many(lambda: read_collision_mesh(c)), "colliders": c.many(lambda: c.get("2I"))}


def read_sun(c: Cursor) -> Record:
    sun = {"environment": c.get("I"), "direction": c.get("3f"), "irradiance": c.get("3f"), "radius": c.get("f")}
    for name in ("diffuse", "specular"):
        sun[name] = {"side": c.get("I"), "mip_count": c.get("I"), "texels": c.array("STEX", "I")}
    return sun


def shared_texels(image: Record, shared: Record, folder: Path | None) -> bytes:
    if folder is None:
        raise PackError("a pack with shared images must be read with its folder")
    texels = read_plain((folder / shared["folder"] / f"{shared['hash']:032x}.pack").read_bytes())[0].get(
        ("TEXL", 0), b""
    )
    fields = [image[name] for name in ("width", "height", "mip_count", "format", "shape")]
    layout = struct.pack("<3I6B", *fields, *image["swizzle"])
    require(content_checksum(layout + texels) == shared["hash"], "a shared pack holds another image")
    return texels


def read_plain(data: bytes) -> tuple[dict[tuple[str, int], bytes], list[str]]:
    """Like `read_container`, for the plain pack that a file is or holds."""
    sections, skipped = read_container(data)
    if ("ZSTD", 0) not in sections:
        return sections, skipped
    require(
        list(sections) == [("ZSTD", index) for index in range(len(sections))], "there are more than chunks in order"
    )
    return read_container(b"".join(map(read_chunk, sections.values())))


TABLES: dict[str, tuple[str, Callable[[Cursor], Any]]] = {
    "meta": ("META", read_meta),
    "images": ("IMGS", read_image),
    "textures": ("TXTR", read_texture),
    "materials": ("MATL", read_material),
    "meshes": ("MESH", read_mesh),
    "hierarchies": ("HIER", read_hierarchy),
    "objects": ("OBJS", read_object),
    "variants": ("VARS", Cursor.text),
    "skins": ("SKIN", read_skin),
    "lights": ("LITE", read_light),
    "cameras": ("CAMS", read_camera),
    "environments": ("ENVS", read_environment),
    "curves": ("CURV", read_curve),
    "clips": ("CLIP", read_clip),
    "shared": ("SHRD", read_shared),
    "models": ("MODL", read_models),
    "playback": ("PLAY", read_playback),
    "look": ("LOOK", read_look),
    "unshadowed": ("NSHD", lambda c: c.get("I")),
    "collision": ("COLL", read_colliders),
    "suns": ("SUNS", read_sun),
}


def read_pack(data: bytes, folder: Path | None = None) -> dict[str, list[Any]]:
    """Returns a list for each of `TABLES`, the `nodes`, and the tags that were `skipped`."""
    sections, skipped = read_plain(data)
    pack: dict[str, list[Any]] = {"skipped": skipped, "nodes": []}
    for name, (tag, read) in TABLES.items():
        c = Cursor(sections, tag)
        pack[name] = [read(c) for _ in range(c.get("Q") if c.data else 0)]
        require(c.at == len(c.data), f"{tag} has bytes after its last record")
    require(len(pack["meta"]) <= 1, "META has more than one record")
    for shared in pack["shared"]:
        require(shared["image"] < len(pack["images"]), "a shared image does not exist")
        sections["TEXL", shared["image"]] = shared_texels(pack["images"][shared["image"]], shared, folder)
    for index, image in enumerate(pack["images"]):
        image["levels"] = read_levels(image, sections.get(("TEXL", index), b""))
    for hierarchy in pack["hierarchies"]:
        require(hierarchy["mesh"] < len(pack["meshes"]), "a hierarchy has no mesh")
        layout = "H" if pack["meshes"][hierarchy["mesh"]]["index_bytes"] == 2 else "I"
        hierarchy["further_lods"] = [(elements(data, layout), error) for data, error in hierarchy["further_lods"]]
    c = Cursor(sections, "NODE")
    while c.at < len(c.data):
        pack["nodes"].append(read_node(c))
    return pack


def summary(pack: dict[str, list[Any]]) -> str:
    lines = [f"scene: {meta['scene_name']}" for meta in pack["meta"]]
    lines += [f"{name}: {len(pack[name])}" for name in ["nodes", *TABLES] if name != "meta" and pack[name]]
    lines.append(f"vertices: {sum(len(mesh['positions']) for mesh in pack['meshes'])}")
    return "\n".join(lines + [f"skipped: {tag}" for tag in pack["skipped"]])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: read_pack.py PACK")
    try:
        print(summary(read_pack(Path(sys.argv[1]).read_bytes(), Path(sys.argv[1]).parent)))
    except (OSError, PackError) as error:
        sys.exit(f"{sys.argv[1]}: {error}")
