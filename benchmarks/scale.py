"""A whole run at XJTU-SY's size beside the first release, ten times its files, and a large fleet. Needs 6 GB."""

import sys
import tempfile
from pathlib import Path

from benchmarks.fleets import HOURS, write_fleet, write_trends
from benchmarks.measure import print_hardware, time_command
from benchmarks.monitoring import run_flow
from benchmarks.released import RELEASED, print_share, unpack_released, using


def full_size(folder: Path) -> None:
    data, store = folder / "full", ("--store", folder / "full-store")
    time_command("simulate --size full", "simulate", data, "--size", "full")
    time_command("inspect, 9,216 snapshots", "inspect", data)
    released, old_store = using(unpack_released(folder)), ("--store", folder / "released-store")
    for state in ("cold", "warm"):
        before = time_command(f"run, {state}, {RELEASED}", "run", data, *old_store, env=released)
        now = time_command(f"run, {state}", "run", data, *store)
        print_share(f"  {RELEASED}; ours", before.seconds, now.seconds)
    report = Path(now.output["report"])
    time_command("predict", "predict", data, *store)
    print(f"{'report.html':52}{report.stat().st_size / 1e6:8.1f} MB")


def many_files(folder: Path) -> None:
    data = write_fleet(folder / "many", bearings=150, snapshots=614, points=1024)
    # The kernels are not under test here.
    options = ("--store", folder / "many-store", "--set", "eemd.trials=2")
    time_command("inspect, 92,100 snapshots", "inspect", data)
    time_command("run, cold, 2 trials", "run", data, *options)
    time_command("run, warm", "run", data, *options)


def large_fleet(folder: Path) -> None:
    data = folder / "plant"
    export = write_trends(data, bearings=2000, hours=HOURS, tables=10)
    print(f"the monitor flow over Dask, 2,000 bearings × {HOURS:,} rows in 10 tables")
    for label, rows in (("first seen", HOURS - 1), ("one new row each", HOURS), ("nothing new", HOURS)):
        export(rows)
        timed = run_flow(data, folder / "plant-store")
        memory = f"driver {timed.driver_gb:.2f} GB, largest process {timed.largest_gb:.2f} GB"
        print(f"  {label:50}{timed.seconds:8.1f} s  ({len(timed.output['bearings']):,} judged; {memory})", flush=True)


def main() -> None:
    """A folder on the command line keeps the data and the stores; further arguments choose the parts."""
    print_hardware()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else temporary).absolute()
        for part in (full_size, many_files, large_fleet):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                part(folder)


if __name__ == "__main__":
    main()
