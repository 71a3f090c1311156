"""The first release, unpacked from git, to be timed beside this tree with the same libraries."""

import io
import subprocess
import tarfile
from pathlib import Path

RELEASED = "d726726"
OURS = Path(__file__).parents[1]


def unpack_released(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", RELEASED], cwd=OURS, check=True, stdout=subprocess.PIPE).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / RELEASED, filter="data")
    return folder / RELEASED


def using(tree: Path) -> dict[str, str]:
    """The environment in which `bearing`, its workers and `python -P` run the code of `tree`."""
    return {"PYTHONPATH": str(tree)}


def print_share(label: str, released: float, ours: float, *, unit: str = "s") -> None:
    print(f"{label:52}{released:10.1f} {unit:2}{ours:10.1f} {unit:2}{ours / released:9.0%}", flush=True)
