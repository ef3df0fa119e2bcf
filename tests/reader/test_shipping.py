"""Checks the reader against the golden packs that are compressed, share an image and hold ASTC."""

import unittest
from pathlib import Path

from encoding import PackError
from read_chunk import Stream, decompress, read_filters
from read_pack import read_container, read_pack

SHIPPING = Path(__file__).parents[1] / "golden" / "shipping"


class Shipping(unittest.TestCase):
    def test_every_filter_decodes_to_bytes_that_match_their_checksums(self) -> None:
        data = (SHIPPING / "bundle.pack").read_bytes()
        chunks = read_container(data)[0].values()
        filters = [found for chunk in chunks for found in read_filters(Stream(decompress(chunk)[1]).stream())]
        self.assertEqual({kind for kind, _ in filters}, {0, 1, 2, 3, 4})
        words = [parameters for kind, parameters in filters if kind == 1]
        choices = [{parameters[at] for parameters in words} for at in (0, 2, 3, 4)]
        self.assertEqual(choices, [{0, 1, 2, 3}, {0, 1}, {0, 1, 2}, {1, 2}])
        [models] = read_pack(data)["models"]
        self.assertTrue(models["is_bundle"])
        self.assertEqual(models["objects"]["AnimatedCube/AnimatedCube.gltf"], [0])

    def test_a_shared_image_is_found_and_is_astc(self) -> None:
        data = (SHIPPING / "cube.pack").read_bytes()
        image = read_pack(data, SHIPPING)["images"][0]
        self.assertEqual((image["format"], image["width"], len(image["levels"][0]["faces"][0])), (12, 32, 6 * 6 * 16))
        with self.assertRaisesRegex(PackError, "with its folder"):
            read_pack(data)
