"""Release 1's Python reader, exactly as it was released, must read what is cooked today with no new option."""

import json
import runpy
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from history import PROJECT, TARGET, release

# Together these have every section, and every option that release 1 had for changing a pack.
SOURCES = [
    "assets/AnimatedCube/AnimatedCube.gltf",
    "assets/Level/level.scene",
    "assets/Showcase/Showcase.gltf",
    "assets/Studio/studio.hdr",
    "assets/Tentacle/Tentacle.gltf",
    "tests/golden/project/every-key.scene",
]
OPTIONS = [[], ["--flatten", "--textures", "raw", "--max-texture-size", "32"], ["--no-optimize", "--placeholders"]]


def firecook(*arguments: str | Path) -> dict[str, Any]:
    command = [TARGET / "release" / "firecook", *arguments, "--json", "--quiet"]
    return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


class Packs(unittest.TestCase):
    def test_the_released_reader_finds_all_that_the_cooker_wrote(self) -> None:
        reader = runpy.run_path(str(release("1.0.0") / "tests/reader/read_pack.py"))
        tags = set()
        for source, options in ((source, options) for source in SOURCES for options in OPTIONS):
            with self.subTest(source=source, options=options), tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "cooked.pack"
                firecook(PROJECT / source, "-o", path, "--no-cache", "--no-config", *options)
                info, pack = firecook("info", path), reader["read_pack"](path.read_bytes())
                found = {
                    "vertices": sum(len(mesh["positions"]) for mesh in pack["meshes"]),
                    "indices": sum(len(mesh["indices"]) for mesh in pack["meshes"]),
                    "keys": sum(len(curve["times"]) for curve in pack["curves"]),
                    "animations": len(pack["clips"]),
                }
                same_name = [
                    "nodes",
                    "meshes",
                    "images",
                    "textures",
                    "materials",
                    "skins",
                    "lights",
                    "cameras",
                    "environments",
                ]
                found |= {name: len(pack[name]) for name in same_name}
                self.assertEqual(found, {name: info["counts"][name] for name in found})
                tags |= {section["name"][:4] for section in info["sections"]}
        self.assertLessEqual(set(reader["TAGS"]), tags)
