#!/usr/bin/env python3
"""Exports packs, has the Khronos validator judge each export, cooks it again, and compares the two packs' pictures.

The packs are our golden ones, our samples, and the models of the conformance set. Each source goes round twice. With
raw textures nothing is lost on the way but the levels of detail, which cooking makes anew. So at full detail the
pictures must agree as closely as `fireplay --compare` asks by default.
With the default options the textures are compressed a second time, so they must agree by the conformance set's measure.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
PROGRAMS = PROJECT / "target/release"
FAILURES = PROJECT / "target/export"
MAX_DIFFERING_PERCENT = 0.05
MAX_DISTANCE = 1.0


class Failure(Exception):
    pass


@dataclass
class Subject:
    source: Path
    # Each picture to compare, by its name, as the arguments of fireplay that draw it.
    views: dict[str, list[str]] = field(default_factory=dict)
    # A file that is wrong on purpose may be refused, and then there is nothing to export.
    may_be_refused: bool = False


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        raise Failure(f"{Path(command[0]).name}: {result.stdout.strip() or result.stderr.strip()}")
    return result.stdout


def own_subjects(scratch: Path) -> list[Subject]:
    """The packs are compared by base colour, since glTF holds neither their skies nor their nodes' shadow switches."""
    awkward = scratch / "awkward.pack"
    run(PROGRAMS / "examples/awkward_pack", awkward)
    clips = {"still": ["--animation", "none"], "moving": ["--animation", "0", "--time", "0.75"]}
    views = {name: ["--view=base-color", *clip] for name, clip in clips.items()}
    golden = PROJECT / "tests/golden"
    packs = [Subject(path, views) for path in (awkward, golden / "everything.pack", golden / "level.pack")]
    packs.append(Subject(golden / "clusters.pack", {"still": views["still"]}))
    models = [Subject(path, {"lit": ["--time", "0.5"]}) for path in sorted(PROJECT.glob("assets/*/*.gltf"))]
    return [*packs, *models, Subject(PROJECT / "assets/Studio/studio.hdr")]


def view_of(case: dict[str, Any], sky: Path) -> list[str]:
    arguments = ["--variant", case["variant"]] if "variant" in case else []
    if "eye" in case:
        arguments += [f"--{name}={','.join(map(str, case[name]))}" for name in ("eye", "target")]
        arguments += [f"--{name}={case[name]}" for name in ("fov", "view", "time")]
        arguments += ["--animation", "none" if case["animation"] is None else str(case["animation"])]
    return [str(sky), *arguments] if case.get("view") == "lit" else arguments


def conformance_subjects(folder: Path, sky: Path) -> list[Subject]:
    by_model = defaultdict(list)
    for case in json.loads((folder / "cases.json").read_text(encoding="utf-8")):
        if case["group"] != "fbx" and case["expect"] != "refusal":
            by_model[case["model"]].append(case)
    return [
        Subject(folder / model, {case["id"]: view_of(case, sky) for case in cases}, cases[0]["group"] == "invalid")
        for model, cases in by_model.items()
    ]


@dataclass
class RoundTrip:
    subject: Subject
    scratch: Path
    # The functions of the conformance set's compare.py.
    measure: dict[str, Any]

    def cook(self, source: Path, name: str, options: list[str]) -> tuple[Path, list[Any]]:
        pack = self.scratch / name
        report = json.loads(run(PROGRAMS / "firecook", source, "-o", pack, "--no-cache", "--json", *options))
        return pack, report["packs"][0]["warnings"]

    def packs(self, options: list[str]) -> tuple[Path, Path]:
        """The pack of the subject, and the pack of its export."""
        first, exported = self.subject.source, self.scratch / "exported.glb"
        if first.suffix != ".pack":
            first, _ = self.cook(first, "first.pack", options)
        run(PROGRAMS / "firecook", "export", first, "-o", exported)
        run("node", HERE / "validate.cjs", exported)
        second, warnings = self.cook(exported, "second.pack", options)
        if messages := [warning["message"] for warning in warnings if warning["kind"] != "nothing-to-draw"]:
            raise Failure(f"cooking the export gives warnings: {messages}")
        return first, second

    def differences(self, is_raw: bool) -> list[float]:
        """For each view, the percentage of pixels that differ if the textures are raw, and the distance if not."""
        first, second = self.packs(["--textures", "raw"] if is_raw else [])
        before, after, found = self.scratch / "before.png", self.scratch / "after.png", []
        for name, arguments in self.subject.views.items():
            view = [*arguments, "--lod-error=0"] if is_raw else arguments
            run(PROGRAMS / "fireplay", first, *view, "--size", "256x256", "--screenshot", before)
            compared: list[str | Path] = ["--screenshot", after, "--compare", before, "--max-differing=100", "--json"]
            percent = json.loads(run(PROGRAMS / "fireplay", second, *view, *compared))["differing_percent"]
            mode = next((word.removeprefix("--view=") for word in view if word.startswith("--view=")), "lit")
            found.append(
                percent if is_raw else self.measure["distance"](*map(self.measure["load"], (before, after)), mode)
            )
            if found[-1] > (MAX_DIFFERING_PERCENT if is_raw else MAX_DISTANCE):
                FAILURES.mkdir(parents=True, exist_ok=True)
                for picture in (before, after):
                    (FAILURES / f"{name}.{picture.name}").write_bytes(picture.read_bytes())
                raise Failure(f"{name} differs by {found[-1]:.2f}{'%, raw' * is_raw}; see {FAILURES}")
        return found


def check(subject: Subject, measure: dict[str, Any]) -> list[tuple[float, float]] | Failure | None:
    """Returns the distance and the raw percentage of each view, or None if the source is rightly refused."""
    with tempfile.TemporaryDirectory() as scratch:
        trip = RoundTrip(subject, Path(scratch), measure)
        try:
            distances = trip.differences(is_raw=False)
            # A pack that is already cooked has no raw form.
            percentages = [0.0] * len(distances) if subject.source.suffix == ".pack" else trip.differences(is_raw=True)
            return list(zip(distances, percentages, strict=True))
        except Failure as failure:
            if subject.may_be_refused and not (trip.scratch / "first.pack").exists():
                return None
            print(f"FAIL {subject.source}: {failure}", flush=True)
            return failure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="the folder of the conformance set")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth model of that set")
    parser.add_argument("--match", default="", metavar="TEXT", help="only the sources that have this in their path")
    options = parser.parse_args()
    os.environ["NODE_PATH"] = str(PROJECT / "target/tools/node_modules")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        sky = Path(scratch) / "sky.pack"
        run(PROGRAMS / "firecook", options.set / "env/environment.hdr", "-o", sky, "--no-cache")
        subjects = own_subjects(Path(scratch)) + conformance_subjects(options.set, sky)[:: options.every]
        measure = runpy.run_path(str(options.set / "compare.py"))
        chosen = [subject for subject in subjects if options.match in str(subject.source)]
        results = list(pool.map(lambda subject: check(subject, measure), chosen))
    passed = [result for result in results if isinstance(result, list)]
    pictures = [picture for result in passed for picture in result]
    failed = sum(isinstance(result, Failure) for result in results)
    print(f"{len(passed)} exports passed, {failed} failed, and {results.count(None)} invalid sources did not cook")
    distance, percent = (max((picture[nth] for picture in pictures), default=0) for nth in (0, 1))
    print(f"{len(pictures)} pictures: the greatest distance is {distance:.2f}, and raw at most {percent:.3f}% differ")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
