"""The example and the tests in C, under the sanitizers, on good and bad packs."""

import random
import shutil
import struct
import unicodedata
import unittest

from support import EXAMPLE, GOLDEN, HERE, PROJECT, SCRATCH, attempt, run, sanitized
from tamper import corrupted, edited, resealed, sections

PACKS = sorted(GOLDEN.rglob("*.pack"))
EVERYTHING = (GOLDEN / "everything.pack").read_bytes()


class Example(unittest.TestCase):
    def assert_refused(self, pack: bytes, kind: str) -> None:
        (SCRATCH / "bad.pack").write_bytes(pack)
        result = attempt(sanitized(EXAMPLE), "bad.pack")
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertRegex(result.stderr, rf'\A"bad.pack": {kind}: .+\n\Z')

    def test_it_walks_every_golden_pack(self) -> None:
        self.assertGreaterEqual(len(PACKS), 9)
        listing = "".join(run(sanitized(EXAMPLE), pack) for pack in PACKS)
        for line in [
            'image 6 "rgb9e5": rgb9e5 cube, levels 2x2 1x1, 120 bytes',
            'mesh 0 "rich": 4 vertices, 2 morph targets, 0 clusters, indices 6 3',
            'node 1 "knee" at 0 -1 0',
            'clip 0 "all": 2 s, 9 bindings, 2 nodes moved halfway through',
            '  marker 1 "right" at 1.5 s',
        ]:
            self.assertIn(line, listing.splitlines())

    def test_it_refuses_every_golden_pack_once_it_is_cut_or_damaged(self) -> None:
        for path in PACKS:
            with self.subTest(path.name):
                pack = path.read_bytes()
                for length in [0, 63, len(pack) // 2, len(pack) - 1]:
                    self.assert_refused(pack[:length], "truncated")
                for at in [20, sections(pack)[-1][1], len(pack) - 1]:
                    self.assert_refused(pack[:at] + bytes([pack[at] ^ 1]) + pack[at + 1 :], "damaged")

    def test_each_fault_has_its_kind(self) -> None:
        self.assert_refused(b"glTF", "not-a-pack")
        self.assert_refused(b"version https://git-lfs.github.com/spec/v1\n", "lfs-pointer")
        self.assert_refused(resealed(EVERYTHING[:8] + b"\x02" + EVERYTHING[9:]), "unsupported")
        self.assert_refused(resealed(EVERYTHING.replace(b"LITE", b"NEWS")), "unsupported")
        self.assert_refused((GOLDEN / "shipping" / "cube.pack").read_bytes(), "missing-shared-image")
        self.assert_refused(edited(EVERYTHING, b"META", 0, b"\xff"), "malformed")
        self.assert_refused(edited(EVERYTHING, b"NOBJ", 0, b"\xff"), "bad-reference")
        self.assert_refused(edited(EVERYTHING, b"CURV", 10, b"\x03"), "bad-count")
        self.assert_refused(edited(EVERYTHING, b"NODE", 0, bytes(4)), "bad-order")
        self.assert_refused(edited(EVERYTHING, b"NODE", 8, struct.pack("<f", float("nan"))), "bad-value")
        compressed = (GOLDEN / "shipping" / "bundle.pack").read_bytes()
        self.assert_refused(edited(compressed, b"ZSTD", 0, b"\xff" * 4), "over-limit")

    def test_names_cannot_steer_the_terminal(self) -> None:
        (SCRATCH / "names.pack").write_bytes(edited(EVERYTHING, b"NTXT", 0, "\x1b\0\x7f\x9b\r\n".encode()))
        listing = run(sanitized(EXAMPLE), "names.pack")
        self.assertIn(r'node 0 "\u001b\u0000\u007f"', listing)
        self.assertIn(r'node 1 "\u009b\u000d\u000a"', listing)
        self.assertEqual({letter for letter in listing if unicodedata.category(letter) == "Cc"}, {"\n"})

    def test_dev_runs_it_from_any_folder(self) -> None:
        folder = SCRATCH / "the caller's folder"
        folder.mkdir()
        shutil.copy(GOLDEN / "everything.pack", folder / "a $good one.pack")
        self.assertIn('scene "Everything ♻"', run(PROJECT / "dev", "c-example", "a $good one.pack", cwd=folder))
        (folder / "cut.pack").write_bytes(EVERYTHING[:100])
        result = attempt(PROJECT / "dev", "c-example", "cut.pack", cwd=folder)
        self.assertEqual(result.returncode, 1)
        self.assertIn('"cut.pack": truncated: ', result.stderr.splitlines()[-1])


class Programs(unittest.TestCase):
    def test_misuse_is_an_error(self) -> None:
        self.assertEqual(run(sanitized(HERE / "misuse.c"), cwd=GOLDEN), "")

    def test_packs_open_in_every_way(self) -> None:
        self.assertEqual(run(sanitized(HERE / "opening.c"), cwd=GOLDEN), "")

    def test_whatever_opens_can_be_trusted(self) -> None:
        whole = [pack for pack in PACKS if pack.name not in ("cube.pack", "crate.pack")]
        self.assertEqual(run(sanitized(HERE / "trust.c"), *whole).split(), ["ok"] * len(whole))
        chance, names = random.Random(1), list[str]()
        for stem, count in [("everything", 1500), ("assembled", 500), ("variety", 500), ("sunny", 250)]:
            pack = (GOLDEN / f"{stem}.pack").read_bytes()
            for number in range(count):
                names.append(f"{stem}-{number}.pack")
                (SCRATCH / names[-1]).write_bytes(corrupted(pack, chance))
        statuses = run(sanitized(HERE / "trust.c"), *names).split()
        self.assertEqual(len(statuses), len(names))
        self.assertNotIn("internal", statuses)
        self.assertTrue(len(names) / 5 < statuses.count("ok") < len(names) * 4 / 5, statuses.count("ok"))
