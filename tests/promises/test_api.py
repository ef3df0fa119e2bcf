"""A program that uses all of a release's Rust API must still compile."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from api_client import client
from history import PROJECT, TARGET, release

CRATES = ["firepack", "firecook", "fireplay"]
# These are the flags of the other tasks, so that the dependencies' builds are shared with them.
FLAGS = ["--release", "--workspace", "--all-features", "--lib", "--target-dir", str(TARGET)]
FOLDER = TARGET / "promises"


def compiled_crates(workspace: Path, *flags: str) -> list[str]:
    """Checks a workspace, and returns the arguments with which rustc finds its crates."""
    command = ["cargo", "check", *FLAGS, *flags, "--message-format=json-render-diagnostics"]
    lines = subprocess.run(command, cwd=workspace, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    artifacts = [message for message in map(json.loads, lines) if message["reason"] == "compiler-artifact"]
    files = {artifact["target"]["name"]: artifact["filenames"][0] for artifact in artifacts}
    return [
        f"-Ldependency={TARGET}/release/deps",
        *(f"--extern={name}={files[name]}" for name in [*CRATES, "bytemuck"]),
    ]


def compile_errors(source: str, crates: list[str]) -> str:
    (FOLDER / "client.rs").write_text(source, encoding="utf-8")
    command = ["rustc", "--edition=2024", "--crate-type=lib", "--emit=metadata", "client.rs", *crates]
    result = subprocess.run(command, cwd=FOLDER, stderr=subprocess.PIPE, text=True, check=False)
    return "" if result.returncode == 0 else result.stderr or "rustc failed"


class Release1(unittest.TestCase):
    version = "1.0.0"
    client: str
    released: list[str]
    current: list[str]

    @classmethod
    def setUpClass(cls) -> None:
        sources = release(cls.version)
        # With a version of its own, cargo never takes one of its crates for today's in the folder that they share.
        for manifest in sources.rglob("Cargo.toml"):
            text = manifest.read_text(encoding="utf-8")
            manifest.write_text(text.replace(f'{cls.version}"', f'{cls.version}-released"'), encoding="utf-8")
        cls.released = compiled_crates(sources)
        rustdoc = {**os.environ, "RUSTDOC": str(Path(__file__).resolve().with_name("rustdoc-json"))}
        subprocess.run(["cargo", "doc", *FLAGS, "--no-deps"], cwd=sources, env=rustdoc, check=True)
        cls.client = client({name: json.loads((TARGET / "doc" / f"{name}.json").read_bytes()) for name in CRATES})
        cls.current = compiled_crates(PROJECT, "--locked")

    def test_the_client_is_a_program_of_its_release(self) -> None:
        self.assertEqual(compile_errors(self.client, self.released), "")
        self.assertGreater(self.client.count("\n"), 1000)

    def test_it_compiles_against_the_current_crates(self) -> None:
        if errors := compile_errors(self.client, self.current):
            self.fail(f"the API breaks against version {self.version}:\n{errors}")

    def test_a_break_would_be_noticed(self) -> None:
        """Each edit makes the client expect an API that differs from the real one as a break would."""
        edits = [
            (r"::vertex_count\(a0\)", "::count_vertices(a0)"),
            (r"-> usize (where +\{ <firepack::Mesh<'a>>::vertex_count)", r"-> u32 \1"),
            (r"is::<f32>\(Exactly::of\(_reach\)\)", "is::<f64>(Exactly::of(_reach))"),
            (r"firepack::Topology::Points => \{ +\}", ""),
            (r"firepack::Binding \{ curve: _curve, target: _target \}", "firepack::Binding { curve: _curve }"),
            (r"requires::<firepack::Aabb>", "requires::<std::rc::Rc<firepack::Aabb>>"),
            (r"Wrap::Clamp as isize == 2", "Wrap::Clamp as isize == 3"),
        ]
        for pattern, replacement in edits:
            with self.subTest(pattern):
                edited, count = re.subn(pattern, replacement, self.client)
                self.assertGreater(count, 0)
                self.assertNotEqual(compile_errors(edited, self.current), "")


class Release2(Release1):
    version = "1.1.0"
