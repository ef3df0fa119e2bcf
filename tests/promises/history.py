"""Release 1, as this repository's history has it."""

import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TARGET = PROJECT / "target"
RELEASE_1 = "5f41108417ac347316cb7091adf24b4b41800c9f"


def release_1() -> Path:
    """Unpacks its sources afresh, and returns their folder."""
    archive = subprocess.run(["git", "archive", RELEASE_1], cwd=PROJECT, capture_output=True, check=False)
    if archive.returncode != 0:
        cause = archive.stderr.decode(errors="replace").strip()
        raise RuntimeError(
            f"release 1 is not in the history ({cause}); in a shallow clone, run `git fetch --unshallow`"
        )
    folder = TARGET / "promises" / "release-1"
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder
