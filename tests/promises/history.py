"""The releases, as this repository's history has them."""

import subprocess
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TARGET = PROJECT / "target"
# For each version, the commit that froze its API.
COMMITS = {"1.0.0": "5f41108417ac347316cb7091adf24b4b41800c9f", "1.1.0": "fdefd11d4fed474366a6b500d0971c519aaa2f49"}


def release(version: str) -> Path:
    """Unpacks its sources afresh, and returns their folder."""
    archive = subprocess.run(["git", "archive", COMMITS[version]], cwd=PROJECT, capture_output=True, check=False)
    if archive.returncode != 0:
        cause = archive.stderr.decode(errors="replace").strip()
        raise RuntimeError(
            f"version {version} is not in the history ({cause}); in a shallow clone, run `git fetch --unshallow`"
        )
    folder = TARGET / "promises" / version
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder
