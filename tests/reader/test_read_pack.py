"""Checks the reader against the golden packs. `tests/src/everything.rs` says what everything.pack holds."""

from __future__ import annotations

import math
import struct
import unittest
from collections.abc import Sequence
from pathlib import Path

from xxhash import xxh3_64_intdigest as checksum

from encoding import PackError
from read_pack import TAGS, Record, direction, read_container, read_pack, shared_exponent, summary

GOLDEN = Path(__file__).parents[1] / "golden"
EVERYTHING = (GOLDEN / "everything.pack").read_bytes()
AXES = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


def fields(records: list[Record], names: str) -> list[tuple[object, ...]]:
    return [tuple(record.get(name) for name in names.split()) for record in records]


def sealed(data: bytes) -> bytes:
    return data[:56] + struct.pack("<Q", checksum(data[:56])) + data[64:]


def with_section(tag: bytes, version: int, required: bool) -> bytes:
    """everything.pack with one more section, which holds `payload`."""
    count, _, table_at = struct.unpack_from("<IQQ", EVERYTHING, 12)
    table = EVERYTHING[table_at:] + struct.pack(
        "<4sIHH4xQQQ", tag, 0, version, required, table_at, 7, checksum(b"payload")
    )
    body = EVERYTHING[64:table_at] + b"payload".ljust(64, b"\0")
    header = struct.pack("<IQQQ24x", count + 1, 64 + len(body) + len(table), 64 + len(body), checksum(table))
    return sealed(EVERYTHING[:12] + header + body + table)


class Case(unittest.TestCase):
    def assert_close(self, found: object, wanted: object, within: float = 1e-6) -> None:
        if isinstance(found, Sequence) and isinstance(wanted, Sequence):
            self.assertEqual(len(found), len(wanted))
            for index, item in enumerate(wanted):
                self.assert_close(found[index], item, within)
        else:
            assert isinstance(found, (int, float)) and isinstance(wanted, (int, float))
            self.assertAlmostEqual(found, wanted, delta=within)


class Everything(Case):
    def setUp(self) -> None:
        self.pack = read_pack(EVERYTHING)

    def test_every_section_is_there_and_known(self) -> None:
        sections, skipped = read_container(EVERYTHING)
        self.assertEqual(({tag for tag, _ in sections}, skipped), (set(TAGS[: TAGS.index("HIER")]), []))

    def test_clusters(self) -> None:
        (hierarchy,) = read_pack((GOLDEN / "clusters.pack").read_bytes())["hierarchies"]
        self.assertEqual((hierarchy["mesh"], hierarchy["further_lods"]), (0, [([1, 2, 3], 3.0)]))
        self.assertEqual(
            fields(hierarchy["clusters"], "spheres errors first_triangle triangle_count insets")[2],
            ([(0, 0, 0, 1.5), (0, 0.25, 0, 3), (0, 0.25, 0, 4)], (1.5, 3), 2, 1, (3, 2, 255)),
        )

    def test_meta(self) -> None:
        self.assertEqual(
            fields(self.pack["meta"], "scene_name scene_extras copyright xmp"),
            [("Everything ♻", '{"level":1}', "The firepack contributors", '[{"dc:title":"Everything"}]')],
        )

    def test_images(self) -> None:
        images = self.pack["images"]
        names = ["rgba8", "rgba8-srgb", "bc4", "bc5", "bc7", "bc7-srgb", "rgb9e5"]
        self.assertEqual(fields(images, "format name"), list(enumerate(names)))
        self.assertEqual(fields(images, "width height mip_count shape"), [(5, 3, 3, 0)] * 6 + [(2, 2, 2, 1)])
        self.assertEqual([image["swizzle"] for image in images[1:3]], [(0, 1, 2, 3), (0, 0, 4, 5)])
        self.assertEqual(fields(images[0]["levels"], "width height"), [(5, 3), (2, 1), (1, 1)])
        lengths = [[60, 8, 4]] * 2 + [[16, 8, 8]] + [[32, 16, 16]] * 3 + [[16] * 6 + [4] * 6]
        for image in images:
            faces = [face for level in image["levels"] for face in level["faces"]]
            self.assertEqual([len(face) for face in faces], lengths[image["format"]])
            texels = b"".join(faces)
            self.assertEqual(
                list(texels), [(0x40, n * 29, n * 53 + 128, 0x7E)[n % 4] % 256 for n in range(len(texels))]
            )
        (first,) = struct.unpack_from("<I", images[6]["levels"][0]["faces"][0])
        self.assertEqual(shared_exponent(first), (320 / 512, 270 / 512, 442 / 512))

    def test_textures(self) -> None:
        self.assertEqual(
            fields(self.pack["textures"], "name image magnify minify mip wrap"),
            [(f"texture {n}", n, 1 - n % 2, n % 2, (None, 0, 1)[n % 3], ((0, 1), (2, 0))[n % 2]) for n in range(6)],
        )

    def test_materials(self) -> None:
        self.assertEqual(
            fields(self.pack["materials"], "name extras shading alpha_mode double_sided"),
            [("layered", '{"friction":0.5}', 0, 0, True), ("glossy", "", 1, 1, False), ("flat", "", 2, 2, False)],
        )
        layered, glossy, flat = self.pack["materials"]
        # The page's defaults. The alpha cutoff's is absent, since 0.5 * 0.75 + 0.125 is the default again.
        defaults: dict[int, list[float]] = {0: [1] * 4, 8: [1.5], 19: [1.3], 20: [100], 21: [400]}
        defaults |= {number: [1] for number in (1, 2, 4, 5, 6, 9, 13, 29)}
        defaults |= {number: [0] for number in (11, 12, 15, 16, 17, 18, 22, 23, 24, 26, 27)}
        defaults |= {3: [0] * 3, 14: [0] * 3, 10: [1] * 3, 25: [1] * 3, 28: [1] * 3}
        self.assertEqual(list(layered["parameters"]), sorted(defaults))
        for number, default in defaults.items():
            self.assert_close(layered["parameters"][number], [value * 0.75 + 0.125 for value in default])
        self.assertEqual(list(layered["textures"]), list(range(20)))
        self.assertEqual(
            fields(list(layered["textures"].values()), "texture uv_set offset rotation scale"),
            [(slot % 6, slot % 2, (0.25, 0), slot / 16, (1, 2)) for slot in range(20)],
        )
        self.assertEqual(glossy["parameters"], {0: [1, 0.25, 0, 1], 10: [0.125] * 3})
        self.assertEqual((flat["parameters"], flat["textures"]), ({0: [0, 0.5, 1, 0.75]}, {}))

    def test_meshes(self) -> None:
        self.assertEqual(
            fields(self.pack["meshes"], "name topology index_bytes indices lods"),
            [
                ("rich", 0, 2, [0, 1, 2, 0, 2, 3], [([0, 1, 2], 1)]),
                ("plain", 0, 4, [0, 1, 2], []),
                ("lines", 1, 2, [0, 1, 1, 2], []),
                ("points", 2, 2, [3], []),
            ],
        )
        square = ([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], (-1, -1, 0, 1, 1, 0))
        self.assertEqual(fields(self.pack["meshes"], "positions bounds"), [square] * 4)

    def test_vertex_streams(self) -> None:
        rich, plain = self.pack["meshes"][:2]
        down, across = (0, -0.5, 0), (0.25, 0, 0)
        streams = {
            "normals": [(0, 0, 1)] * 4,
            "tangents": [(1, 0, 0, -1)] * 4,
            "uv_sets": [[(-0.5, 1), (1.5, 1), (1.5, 0), (-0.5, 0)], [(0, 1), (1, 1), (1, 0), (0, 0)]],
            "colors": [(1, 40000 / 65535, 1, 1)] * 4,
            "influences": [((0, 40000 / 65535), *[(0, 0)] * 3, (1, 25535 / 65535), *[(0, 0)] * 3)] * 4,
            "joint_bounds": [(-1, -1, 0, 1, 1, 0)] * 2,
            "morph_targets": [("sag", 0.5), ("lean", 0.25)],
            "morph_deltas": [[], [(0, 0, down)], [(1, attribute, across) for attribute in (0, 1, 2, 3, 4, 9)], []],
        }
        for name, wanted in streams.items():
            self.assertEqual((rich[name], plain[name]), (wanted, []), name)

    def test_directions_fold_below_the_equator(self) -> None:
        self.assert_close(direction((32767, -32768)), (0, 0, -1))
        self.assert_close(direction((-24575, 16384)), [n / math.sqrt(6) for n in (-2, 1, -1)], 1e-4)

    def test_objects_and_variants(self) -> None:
        self.assertEqual(
            fields(self.pack["objects"], "name extras mesh material variants"),
            [("", "", 0, 0, []), ("fin", "[1,2]", 1, 1, [(0, 2)]), ("", "", 2, 2, []), ("", "", 3, 2, [])],
        )
        self.assertEqual(self.pack["variants"], ["winter"])

    def test_skins(self) -> None:
        self.assertEqual(
            fields(self.pack["skins"], "name joints joint_from_mesh"),
            [("skin", [0, 1], [[*AXES, (0, 0, 0)], [*AXES, (0, 1, 0)]])],
        )

    def test_lights(self) -> None:
        self.assertEqual(
            fields(self.pack["lights"], "name kind inner_angle outer_angle color intensity range"),
            [
                ("sun", 0, None, None, (1, 1, 1), 1, None),
                ("bulb", 1, None, None, (1, 1, 1), 2, None),
                ("spot", 2, 0.25, 0.75, (1, 0.5, 0.25), 8, 20),
            ],
        )

    def test_cameras(self) -> None:
        self.assertEqual(
            fields(self.pack["cameras"], "name projection y_fov aspect half_width half_height near far"),
            [("lens", 0, 1, 1.5, None, None, 0.125, None), ("plan", 1, None, None, 4, 4, 0, 16)],
        )

    def test_environments(self) -> None:
        self.assertEqual(
            fields(self.pack["environments"], "name diffuse specular sky intensity"), [("sky", 6, 6, 6, 1.5)]
        )

    def test_curves(self) -> None:
        values = [tuple(0.5 + (n + axis) / 32 for axis in range(3)) for n in range(0, 18, 3)]
        self.assertEqual(
            fields(self.pack["curves"], "interpolation snorm16 times keys"),
            [
                (1, True, [0, 2], [(0, 0, 0, 1), (0, 0, 19660 / 32767, 26214 / 32767)]),
                (0, False, [0, 2], [(1,), (0.5,)]),
                (1, False, [0.5, 1], [(0, 0.25), (0.5, 1)]),
                (2, False, [0, 1], [tuple(values[:3]), tuple(values[3:])]),
            ],
        )

    def test_clips(self) -> None:
        of_nodes = [(0, 1, 1), (3, 0, 0), (3, 2, 0), (2, 3, 2), (1, 5, 5)]
        of_assets = [(3, 6, 1, 3), (2, 7, 0, 0, 0), (3, 8, 2, 0), (1, 9, 0, 0)]
        others = [(1, 4, 2, 1), (1, 7, 0, 2, 1), (2, 7, 0, 2, 2)]
        others += [(1, 8, 2, number) for number in range(1, 5)] + [(1, 9, 1, number) for number in range(1, 6)]
        self.assertEqual(
            fields(self.pack["clips"], "name duration autoplay bindings"),
            [("all", 2, True, [*of_nodes, *of_assets]), ("spare", 2, False, others)],
        )

    def test_nodes(self) -> None:
        nodes = self.pack["nodes"]
        self.assertEqual(
            fields(nodes, "name extras parent visible casts_shadow objects weights skin light camera"),
            [
                ("hip", "", None, True, True, [], [], None, None, None),
                ("knee", "", 0, True, True, [], [], None, None, None),
                ("body", '{"health":3}', None, True, True, [0], [0.5, 1], 0, None, None),
                ("fin", "", None, True, False, [1, 2, 3], [], None, None, None),
                ("lamp", "", None, True, True, [], [], None, 0, 0),
                ("lamp", "", None, False, True, [], [], None, 1, 1),
                ("lamp", "", None, True, True, [], [], None, 2, None),
            ],
        )
        self.assertEqual(nodes[1]["matrix"], [*AXES, (0, -1, 0)])
        # The rotation has a cosine of 0.28 and a sine of 0.96; x is mirrored, and y leans halfway towards x.
        self.assert_close(nodes[3]["matrix"], [(-0.28, -0.96, 0), (-0.82, 0.76, 0), (0, 0, 1), (2.5, 0, 0)])


class Level(Case):
    """What the cooker made of `assets/Level/level.scene`."""

    def setUp(self) -> None:
        self.pack = read_pack((GOLDEN / "level.pack").read_bytes())

    def test_entities_are_where_the_source_put_them(self) -> None:
        nodes = {node["name"]: node for node in self.pack["nodes"]}
        self.assertEqual(self.pack["nodes"][nodes["crate3"]["parent"]]["name"], "crate1")
        cos, sin = 0.8 * math.cos(math.radians(25)), 0.8 * math.sin(math.radians(25))
        self.assert_close(nodes["crate3"]["matrix"], [(cos, 0, -sin), (0, 0.8, 0), (sin, 0, cos), (0.5, 1, 0)])

    def test_normals_agree_with_the_winding(self) -> None:
        meshes = [mesh for mesh in self.pack["meshes"] if mesh["normals"]]
        self.assertTrue(meshes)
        for mesh in meshes:
            for at in range(0, len(mesh["indices"]), 3):
                a, b, c = (mesh["positions"][vertex] for vertex in mesh["indices"][at : at + 3])
                u, v = ([corner[n] - a[n] for n in range(3)] for corner in (b, c))
                normal = mesh["normals"][mesh["indices"][at]]
                self.assertGreaterEqual(
                    sum(normal[n] * (u[n - 2] * v[n - 1] - u[n - 1] * v[n - 2]) for n in range(3)), 0
                )

    def test_each_vertex_has_a_whole_weight(self) -> None:
        totals = [sum(weight for _, weight in vertex) for mesh in self.pack["meshes"] for vertex in mesh["influences"]]
        self.assert_close((min(totals), max(totals)), (1, 1))

    def test_the_environment_is_of_cubes(self) -> None:
        (environment,) = self.pack["environments"]
        cubes = [self.pack["images"][environment[name]] for name in ("diffuse", "specular")]
        self.assertEqual(fields(cubes, "format shape"), [(6, 1)] * 2)

    def test_summary(self) -> None:
        for line in ("nodes: 34", "meshes: 4", "skins: 2", "clips: 5", "vertices: 1284"):
            self.assertIn(line, summary(self.pack).splitlines())


class Container(unittest.TestCase):
    def test_an_unknown_optional_section_is_skipped(self) -> None:
        for tag, version in (("game", 1), ("MESH", 2)):
            pack = read_pack(with_section(tag.encode(), version, required=False))
            self.assertEqual(pack, {**read_pack(EVERYTHING), "skipped": [tag]})

    def test_a_skipped_section_is_still_checked(self) -> None:
        with self.assertRaisesRegex(PackError, "checksum of game"):
            read_pack(with_section(b"game", 1, required=False).replace(b"payload", b"Payload"))

    def test_an_unknown_required_section_is_refused_by_name(self) -> None:
        for tag, version in (("NEXT", 1), ("MESH", 2)):
            with self.assertRaisesRegex(PackError, f"required section {tag}, version {version}"):
                read_pack(with_section(tag.encode(), version, required=True))

    def test_a_repeated_section_is_refused(self) -> None:
        with self.assertRaisesRegex(PackError, "MESH comes twice"):
            read_pack(with_section(b"MESH", 1, required=True))

    def test_a_later_format_is_refused_and_told_from_damage(self) -> None:
        later = EVERYTHING[:8] + struct.pack("<I", 2) + EVERYTHING[12:]
        with self.assertRaisesRegex(PackError, "format 2"):
            read_pack(sealed(later))
        with self.assertRaisesRegex(PackError, "header's checksum"):
            read_pack(later)

    def test_every_changed_byte_is_caught(self) -> None:
        for at, byte in enumerate(EVERYTHING):
            with self.assertRaises(PackError, msg=f"byte {at}"):
                read_pack(EVERYTHING[:at] + bytes([byte ^ 1]) + EVERYTHING[at + 1 :])

    def test_a_changed_length_is_caught(self) -> None:
        for data in (b"", EVERYTHING[:63], EVERYTHING[:-1], EVERYTHING + b"\0"):
            with self.assertRaises(PackError):
                read_pack(data)
