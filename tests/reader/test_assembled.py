"""Checks the reader against the golden packs that have root motion, a look, colliders and a sun."""

import unittest
from pathlib import Path

from read_pack import read_pack


class Assembled(unittest.TestCase):
    def test_each_section_is_as_the_format_says(self) -> None:
        pack = read_pack((Path(__file__).parents[1] / "golden" / "assembled.pack").read_bytes())
        markers, motion = [("left", 0.5), ("right", 1.5)], {"node": 0, "translation": 0, "heading": 1}
        self.assertEqual(
            pack["playback"], [{"clip": 1, "speed": 1.5, "phase": 0.25, "markers": markers, "root_motion": motion}]
        )
        self.assertEqual(
            pack["look"], [{"style": 1, "exposure": 2, "sky": True, "sky_rotation": 1.5, "sky_intensity": 0.5}]
        )
        self.assertEqual((pack["unshadowed"], pack["skipped"]), ([1], []))
        [collision] = pack["collision"]
        self.assertEqual(collision["colliders"], [(1, 0), (2, 1)])
        corners = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]
        self.assertEqual(collision["meshes"][1], {"shape": 1, "positions": corners, "triangles": [(0, 1, 2)]})

    def test_a_sun_is_as_the_format_says(self) -> None:
        [sun] = read_pack((Path(__file__).parents[1] / "golden" / "sunny.pack").read_bytes())["suns"]
        white = {"side": 1, "mip_count": 1, "texels": [256 | 256 << 9 | 256 << 18 | 16 << 27] * 6}
        light = {"environment": 1, "direction": (0, 1, 0), "irradiance": (3, 2, 1), "radius": 0.25}
        self.assertEqual(sun, {**light, "diffuse": white, "specular": white})
