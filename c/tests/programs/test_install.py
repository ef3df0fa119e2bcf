"""Builds the manual's programs as it says to, with pkg-config and with CMake, against both libraries."""

import re
import unittest
from pathlib import Path

from support import GOLDEN, PROJECT, SCRATCH, WARNINGS, attempt, pkg_config, prefix, run

MANUAL = (PROJECT / "docs" / "c-api.md").read_text(encoding="utf-8")


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{re.escape(language)}\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)


def project(name: str) -> Path:
    folder = SCRATCH / name
    folder.mkdir()
    for file, language in [("game.c", "c"), ("game.cpp", "cpp"), ("CMakeLists.txt", "cmake")]:
        (folder / file).write_text(blocks(language)[0], encoding="utf-8")
    return folder


class Install(unittest.TestCase):
    def assert_works(self, program: Path, line: str, is_shared: bool, libraries: str = "") -> None:
        self.assertEqual("[libfirepack.so.1]" in run("readelf", "--dynamic", program), is_shared)
        self.assertIn(line, run(program, GOLDEN / "everything.pack", LD_LIBRARY_PATH=libraries).splitlines())
        self.assertEqual(attempt(program, GOLDEN / "level.png", LD_LIBRARY_PATH=libraries).returncode, 1)
        # This pack needs the Zstandard that is hidden in the library, and the workers.
        compressed = GOLDEN / "shipping" / "bundle.pack"
        self.assertNotEqual(run(program, compressed, LD_LIBRARY_PATH=libraries), "")
        # No thread can have such a stack, and rayon panics without its workers. However the library was linked, that
        # must come back as an error.
        panicked = attempt(program, compressed, LD_LIBRARY_PATH=libraries, RUST_MIN_STACK=str(1 << 60))
        self.assertEqual(panicked.returncode, 1, panicked.stderr)
        self.assertIn("firepack panicked: ", panicked.stderr.splitlines()[-1])

    def test_pkg_config(self) -> None:
        folder, libraries = project("pkg-config"), str(prefix() / "lib")
        commands = [line for block in blocks("sh") for line in block.splitlines() if "$(pkg-config" in line]
        self.assertEqual(len(commands), 2)
        for command, is_shared in zip(commands, [True, False], strict=True):
            with self.subTest(command):
                run("sh", "-c", command, cwd=folder, PKG_CONFIG_PATH=f"{libraries}/pkgconfig")
                self.assert_works(folder / "game", "4 vertices and 6 indices at 0 0 0", is_shared, libraries)

    def test_cmake(self) -> None:
        folder = project("with cmake")
        for is_shared in [False, True]:
            with self.subTest(is_shared=is_shared):
                settings = [f"-DCMAKE_PREFIX_PATH={prefix()}", f"-DBUILD_SHARED_LIBS={int(is_shared)}"]
                run("cmake", "-B", "build", *settings, f"-DCMAKE_CXX_FLAGS={' '.join(WARNINGS)}", cwd=folder)
                run("cmake", "--build", "build", cwd=folder)
                self.assert_works(folder / "build" / "game", "spare lasts 2 s", is_shared)

    def test_cmake_compares_versions(self) -> None:
        (version,) = pkg_config("--modversion")
        folder = project("versions")
        wishes = {"": True, f"{version} EXACT": True, "1...<2": True, "1.999": False, "2": False, "0.9": False}
        for number, (wish, is_met) in enumerate(wishes.items()):
            with self.subTest(wish):
                text = (
                    f"cmake_minimum_required(VERSION 3.19)\nproject(p NONE)\nfind_package(firepack {wish} REQUIRED)\n"
                )
                (folder / "CMakeLists.txt").write_text(text)
                result = attempt("cmake", "-B", str(number), f"-DCMAKE_PREFIX_PATH={prefix()}", cwd=folder)
                self.assertEqual(result.returncode == 0, is_met, result.stderr)

    def test_the_static_library_goes_into_a_plugin_that_has_its_own_zstandard(self) -> None:
        folder = project("plugin")
        (folder / "own.c").write_text("#include <stdlib.h>\nvoid ZSTD_decompressDCtx(void) { abort(); }\n")
        archive = prefix() / "lib" / "libfirepack.a"
        run(
            "cc",
            "-shared",
            "-fPIC",
            "game.c",
            "own.c",
            *pkg_config("--cflags"),
            archive,
            "-lm",
            "-o",
            "libgame.so",
            cwd=folder,
        )
        run("cc", "-L.", "-lgame", f"-Wl,-rpath,{folder}", "-o", "game", cwd=folder)
        self.assert_works(folder / "game", "4 vertices and 6 indices at 0 0 0", is_shared=False)

    def test_all_the_code_of_the_manual_compiles(self) -> None:
        self.assertGreaterEqual(len(blocks("c")), 3)
        for number, code in enumerate(blocks("c")):
            (SCRATCH / "manual.c").write_text(code, encoding="utf-8")
            with self.subTest(number):
                run("clang", "-std=c99", *WARNINGS, "-fsyntax-only", *pkg_config("--cflags"), "manual.c")
        (code,) = blocks("cpp")
        (SCRATCH / "manual.cpp").write_text(code, encoding="utf-8")
        run("clang++", "-std=c++17", *WARNINGS, "-fsyntax-only", *pkg_config("--cflags"), "manual.cpp")
