"""Each world of bench/worlds.py, made small, must look as it does at full detail with nothing culled."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = PROJECT / "target/release"
WIDTH, HEIGHT = 256, 144
SIZES = {"scan": 0.02, "terrain": 0.02, "boulders": 0.01, "city": 0.003, "night": 0.003, "plant": 0.02, "forest": 0.004}


def play(pack: Path, *flags: str | Path) -> dict[str, Any]:
    common = [
        "--camera",
        "view",
        "--size",
        f"{WIDTH}x{HEIGHT}",
        "--time",
        "1",
        "--rasterizer",
        "compute",
        "--json",
        "-q",
    ]
    result = subprocess.run([PROGRAMS / "fireplay", pack, *common, *flags], stdout=subprocess.PIPE, check=True)
    return dict(json.loads(result.stdout))


class Worlds(unittest.TestCase):
    def check(self, name: str, folder: Path) -> None:
        source, pack = folder / "world.glb", folder / "world.pack"
        generate = [sys.executable, str(PROJECT / "bench/worlds.py"), name, str(source), "--seed", "7"]
        subprocess.run([*generate, "--size", str(SIZES[name])], check=True)
        subprocess.run([PROGRAMS / "firecook", source, "--no-cache", "--max-texture-size", "256", "-q"], check=True)

        whole, cut = folder / "whole.png", folder / "cut.png"
        everything = play(pack, "--screenshot", whole, "--lod-error", "0", "--no-culling")
        # A pixel differs if it is unlike all its neighbours in the other picture, so an edge may move by one.
        tolerance = ["--tolerance", "24", "--max-differing", "100"]
        first = play(pack, "--screenshot", cut, "--validation", "--compare", whole, *tolerance)
        wanted, found = (np.asarray(Image.open(path), float) for path in (whole, cut))
        self.assertLess(first["differing_percent"], 1)
        self.assertLess(abs(found.mean() - wanted.mean()), 1.5)
        self.assertLess(first["triangles_drawn"], everything["triangles_drawn"] * 0.7)
        limit = (16 if name == "forest" else 4) * WIDTH * HEIGHT
        self.assertLessEqual(play(pack, "--benchmark", "1", "--no-shadows")["triangles_drawn"], limit)

    def test_each_looks_the_same_with_far_fewer_triangles(self) -> None:
        for name in SIZES:
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                self.check(name, Path(folder))
