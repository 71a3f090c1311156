"""The figures that the product is judged by, each beside PyEMD or the first release, with the sides taking turns.

Arguments choose among the parts `eemd`, `snapshot` and `starts`.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from bearing_core import eemd
from benchmarks.fleets import write_fleet
from benchmarks.kernels import compare_eemd, load_signal
from benchmarks.measure import best_in_turns, print_hardware, run_command
from benchmarks.released import OURS, RELEASED, print_share, unpack_released, using

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
SHORT, LONG = 4096, 262_144


def time_eemd(folder: Path) -> None:
    source, signal = load_signal()
    print(f"{source:52}{'peer':>13}{'ours':>13}{'ratio':>10}")
    compare_eemd(signal, SHORT, (8, 1))
    if platform.machine() == "x86_64":
        code = f"from benchmarks.kernels import *; compare_eemd(load_signal()[1], {SHORT}, (8,), 'AVX2 only')"
        print(_python(code, using(OURS) | AVX2 | {"NUMBA_CACHE_DIR": str(folder / "avx2")}), end="")

    long = np.resize(signal, LONG)
    pieces, whole = best_in_turns([lambda: [eemd(piece) for piece in long.reshape(-1, SHORT)], lambda: eemd(long)], 3)
    print(f"{f'cost a point, {LONG:,} points over {SHORT:,}':78}{whole / pieces:8.2f}")
    cores = os.cpu_count() or 1
    alone, shared = best_in_turns([lambda: eemd(long), lambda: eemd(long, workers=cores)], 3, time.perf_counter)
    print(f"{f'{LONG:,} points, {cores} workers over one':78}{alone / shared:8.2f} ×\n")


def time_snapshot(folder: Path) -> None:
    if "BEARING_DATA" in os.environ:
        data = Path(os.environ["BEARING_DATA"], "xjtu-sy").absolute()
    else:
        data = write_fleet(folder / "snapshots", bearings=1, snapshots=40, points=32_768)
    # Each tree has this function, which knows its own extractors. Both are given the CPU's clock.
    code = (
        "import time, benchmarks.commands as c; time.perf_counter, c.BARE_LOOP_FILES = time.process_time, 10;"
        f"print(c.bare_loop_seconds(c.Path({str(data)!r})))"
    )
    released, ours = (1e3 * float(_python(code, using(tree))) for tree in (folder / RELEASED, OURS))
    print_share(f"reading and measuring a snapshot, {RELEASED}; ours", released, ours, unit="ms")


def time_starts(folder: Path) -> None:
    data = write_fleet(folder / "small", bearings=6, snapshots=40, points=5_000)

    def in_turns(command: str, turns: int, before: Callable[[], object] = tuple) -> list[float]:
        sides, seconds = {"released-store": folder / RELEASED, "store": OURS}, []
        for _ in range(turns):
            before()
            runs = (
                run_command(command, data, "--store", folder / name, env=using(tree)) for name, tree in sides.items()
            )
            seconds.append([run.seconds for run in runs])
        return np.min(seconds, axis=0).tolist()

    in_turns("run", 1)  # fills the caches of features and of kernels
    print_share(f"run, 6 small lives, features cached, {RELEASED}; ours", *in_turns("run", 2))
    forget = partial(shutil.rmtree, folder / "store/cache/trained")
    print_share("  with every network and stack trained again", *in_turns("run", 2, forget))
    print_share(f"predict, 6 small lives, {RELEASED}; ours", *in_turns("predict", 3))


def _python(code: str, env: dict[str, str]) -> str:
    return subprocess.check_output([sys.executable, "-P", "-c", code], env=os.environ | env, text=True)


def main() -> None:
    parts = {"eemd": time_eemd, "snapshot": time_snapshot, "starts": time_starts}
    chosen = [parts[name] for name in sys.argv[1:] or parts]
    print_hardware()
    with tempfile.TemporaryDirectory() as name:
        unpack_released(Path(name))
        for part in chosen:
            part(Path(name))


if __name__ == "__main__":
    main()
