"""Checks the reader against the golden packs that are compressed, share an image and hold ASTC."""

import unittest
from collections import Counter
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

    def test_every_choice_of_a_filter_is_in_one_pack(self) -> None:
        data = (SHIPPING.parent / "filters.pack").read_bytes()
        chunks = read_container(data)[0].values()
        filters = {found for chunk in chunks for found in read_filters(Stream(decompress(chunk)[1]).stream())}
        self.assertEqual(Counter(kind for kind, _ in filters), {0: 1, 1: 4 * 2 * 3 * 3, 2: 2, 3: 2, 4: 1})
        self.assertEqual(read_pack(data)["skipped"], ["data", "zero"])

    def test_a_shared_image_may_be_compressed_and_in_a_folder_above(self) -> None:
        image = read_pack((SHIPPING / "props" / "crate.pack").read_bytes(), SHIPPING / "props")["images"][0]
        self.assertEqual((image["width"], len(image["levels"][0]["faces"][0])), (64, 64 * 64))

    def test_a_shared_image_is_found_and_is_astc(self) -> None:
        data = (SHIPPING / "cube.pack").read_bytes()
        image = read_pack(data, SHIPPING)["images"][0]
        self.assertEqual((image["format"], image["width"], len(image["levels"][0]["faces"][0])), (12, 32, 6 * 6 * 16))
        with self.assertRaisesRegex(PackError, "with its folder"):
            read_pack(data)
