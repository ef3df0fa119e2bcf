"""The header compiles cleanly everywhere, and nothing in it has changed under the programs that were built with it."""

import re
import unittest

from support import HEADER, HERE, SCRATCH, WARNINGS, prefix, run

CODE = re.sub(r"//.*", "", HEADER.read_text(encoding="utf-8"))
FUNCTIONS = re.findall(r"^(?!typedef)(\w[\w *]*?)(firepack_\w+)\((.*?)\);", CODE, re.MULTILINE | re.DOTALL)


def interface() -> list[str]:
    """Lists all that a compiled program relies on, and the names that its source does, with offsets for 64 bits."""
    probes = [f'printf("{name} %u\\n", {name});' for name in re.findall(r"^    (FIREPACK_\w+) =", CODE, re.MULTILINE)]
    probes += [f'printf("{name} %u\\n", {name});' for name in ["FIREPACK_NONE", "FIREPACK_ALIGNMENT"]]
    for name in ["firepack_bool", *re.findall(r"^FIREPACK_ENUM\((\w+)\)", CODE, re.MULTILINE)]:
        probes.append(f'printf("sizeof {name} %zu\\n", sizeof({name}));')
    structs = re.findall(r"((?:^//.*\n)+)typedef struct (\w+) \{", HEADER.read_text(encoding="utf-8"), re.MULTILINE)
    for comment, name in structs:
        if "layout never changes" in comment.replace("\n//", ""):
            probes.append(f'printf("sizeof {name} %zu\\n", sizeof({name}));')
        body = CODE.split(f"typedef struct {name} {{")[1].split(f"}} {name};")[0]
        for kind, field, lengths in re.findall(r"^    ([\w *]+?)(\w+)([\[\]\d]*);", body, re.MULTILINE):
            probes.append(f'printf("{name}.{field} %zu {kind.strip()}{lengths}\\n", offsetof({name}, {field}));')
    source = SCRATCH / "interface.c"
    source.write_text("#include <firepack.h>\n#include <stdio.h>\nint main(void) {\n" + "\n".join(probes) + "\n}\n")
    run("gcc", "-I", HEADER.parent, source, "-o", "interface")
    callbacks = re.findall(r"^typedef (\w+ )(\(\*\w+\))\((.*?)\);", CODE, re.MULTILINE | re.DOTALL)
    lines = run(SCRATCH / "interface").splitlines()
    for result, name, parameters in [*callbacks, *FUNCTIONS]:
        kinds = [re.sub(r"(?<=[ *])\w+$", "", parameter.strip()).strip() for parameter in parameters.split(",")]
        lines.append(f"{result}{name}({', '.join(kinds)})")
    return lines


class Header(unittest.TestCase):
    def test_it_compiles_with_no_warnings(self) -> None:
        # Padding is refused, since a field that later took its place would find rubbish there in an older program.
        strict = [
            *WARNINGS,
            "-Wpadded",
            "-Wconversion",
            "-Wshadow",
            "-Wundef",
            "-fsyntax-only",
            "-I",
            str(HEADER.parent),
        ]
        source = SCRATCH / "twice.h"
        source.write_text("#include <firepack.h>\n#include <firepack.h>\n")
        for compiler in ["gcc", "clang"]:
            for language, standard in [("c", "c99"), ("c", "c2x"), ("c++", "c++11"), ("c++", "c++17")]:
                with self.subTest(compiler=compiler, standard=standard):
                    self.assertEqual(run(compiler, "-x", language, f"-std={standard}", *strict, source), "")
        for target in ["armv7-linux-gnueabihf", "wasm32", "x86_64-windows-msvc"]:
            with self.subTest(target):
                self.assertEqual(run("clang", f"--target={target}", "-ffreestanding", "-xc", *strict, source), "")

    def test_every_declaration_has_a_comment(self) -> None:
        lines = HEADER.read_text(encoding="utf-8").splitlines()
        pattern = r"typedef |FIREPACK_ENUM|\w.*firepack_\w+\(|    FIREPACK_|    \w[\w *]*[\[\]\d]*;"
        declarations = [
            (before, line) for before, line in zip(lines, lines[1:], strict=False) if re.match(pattern, line)
        ]
        self.assertGreater(len(declarations), 400)
        self.assertEqual([line for before, line in declarations if not before.lstrip().startswith("//")], [])

    def test_the_interface_only_grows(self) -> None:
        pinned = [line for line in (HERE / "abi.txt").read_text().splitlines() if not line.startswith("#")]
        current = interface()
        if broken := [line for line in pinned if line not in current]:
            self.fail("programs rely on these, which have changed or gone:\n" + "\n".join(broken))
        if new := [line for line in current if line not in pinned]:
            self.fail("add these to abi.txt, after which they can never change:\n" + "\n".join(new))

    def test_the_libraries_define_its_functions_and_nothing_else(self) -> None:
        for library, flag in [("libfirepack.so", "--dynamic"), ("libfirepack.a", "--extern-only")]:
            with self.subTest(library):
                listing = run("nm", flag, "--defined-only", "--format=just-symbols", prefix() / "lib" / library)
                self.assertEqual(sorted(listing.split()), sorted(name for _, name, _ in FUNCTIONS))
