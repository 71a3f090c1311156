"""What a cycle of the monitor costs: CPU time on a year of trends, and requests on S3."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import tomli_w
from aiobotocore.endpoint import AioEndpoint

from bearing_core import filesystem
from bearing_core.operations.cycle import run_cycle
from bearing_core.operations.monitor import announce
from benchmarks.fleets import RATE, RPM, write_snapshot
from benchmarks.measure import BEARING, print_hardware

HOURS = 8760


def write_trends(folder: Path, bearings: int, hours: int) -> Callable[[int], None]:
    """Hourly rows up to the present hour. One bearing in twenty wears. Returns what exports the first so many."""
    random, end = np.random.default_rng(0), datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    wear = 1 + 3 * np.outer(np.linspace(-19, 1, hours).clip(0), np.arange(bearings) % 20 == 0)
    rms = wear * random.lognormal(0, 0.04, wear.shape)
    table = pd.DataFrame(
        {
            "time": pd.date_range(end=end, periods=hours, freq="h").repeat(bearings),
            "tag": np.tile([f"b{number}" for number in range(bearings)], hours),
            "rms": rms.ravel().round(4),
            "peak": (rms * random.lognormal(1.2, 0.1, rms.shape)).ravel().round(4),
            "kurtosis": random.lognormal(1.1, 0.05, rms.size).round(3),
        }
    )
    folder.mkdir(parents=True, exist_ok=True)
    keys = {"table": "trends.parquet", "bearing_column": "tag", "order_column": "time", "level_columns": ["rms"]}
    (folder / "dataset.toml").write_text(tomli_w.dumps(keys | {"simulated": True}))
    return lambda rows: table.iloc[: rows * bearings].to_parquet(folder / "trends.parquet")


def time_cycle(label: str, data: Path, store: Path) -> None:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([BEARING, "monitor", data, "--store", store, "--json"], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{label:52}{seconds:8.1f} s of CPU, {after.ru_maxrss / 1e6:.2f} GB", flush=True)


def trends(folder: Path, bearings: int = 200, hours: int = HOURS) -> None:
    export = write_trends(data := folder / f"trends-{bearings}", bearings, hours)
    store = folder / f"store-{bearings}"
    export(hours - 1)
    time_cycle(f"monitor, {bearings:,} bearings × {hours:,} rows, first seen", data, store)
    export(hours)
    time_cycle("  one new row each", data, store)
    time_cycle("  nothing new", data, store)


def requests(folder: Path, bucket: str, bearings: int = 30, snapshots: int = 100) -> None:
    """With the recordings and the store both in `bucket`, an s3:// prefix of yours to write to."""

    def upload(bearing: int, number: int) -> None:
        path = write_snapshot(folder, bearing, number, points=1024, severity=0)
        filesystem.write(f"{bucket}/data/{path.relative_to(folder)}", path.read_bytes())

    def count(label: str) -> None:
        with mock.patch.object(AioEndpoint, "_send", autospec=True, side_effect=AioEndpoint._send) as sent:
            announce(run_cycle(f"{bucket}/data", f"{bucket}/store"), [], digest_at=None)
        print(f"{label:52}{sent.call_count:8} S3 requests", flush=True)

    for bearing, number in np.ndindex(bearings, snapshots):
        upload(bearing, number + 1)
    entries = [{"id": f"b{bearing}", "files": f"b{bearing}/*.npy"} for bearing in range(bearings)]
    keys = {"simulated": True, "sample_rate": RATE, "rpm": RPM, "interval_seconds": 3600, "bearing": entries}
    filesystem.write(f"{bucket}/data/dataset.toml", tomli_w.dumps(keys).encode())
    count(f"monitor, {bearings * snapshots:,} files, first seen")
    upload(0, snapshots + 1)
    count("  one new file")
    count("  nothing new")
    filesystem.remove(bucket)


def main() -> None:
    """An argument sets the number of bearings. BEARING_BENCH_S3 names a place on S3 in which to count requests."""
    print_hardware()
    with tempfile.TemporaryDirectory() as name:
        time_cycle("monitor, compiling", *_tiny(Path(name)))
        trends(Path(name), *map(int, sys.argv[1:]))
        if prefix := os.environ.get("BEARING_BENCH_S3"):
            requests(Path(name), f"{filesystem.absolute(prefix)}/{Path(name).name}")


def _tiny(folder: Path) -> tuple[Path, Path]:
    write_trends(folder / "tiny", 1, 20)(20)
    return folder / "tiny", folder / "tiny-store"


if __name__ == "__main__":
    main()
