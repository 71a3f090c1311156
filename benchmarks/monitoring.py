"""What a cycle of the monitor costs beside the first release: CPU time on a year of trends, and requests on S3.

That release monitors only in a flow, and keeps nothing between cycles. Its side is `predict`, which is all of its
cycle but the notices.
"""

import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import tomli_w

from bearing_core import filesystem
from benchmarks.fleets import HOURS, RATE, RPM, write_snapshot, write_trends
from benchmarks.measure import Timed, print_hardware, run_command, run_program
from benchmarks.released import OURS, RELEASED, print_share, unpack_released, using

FLOW = """
import json, sys
from flows.server import flush_records, prefect_api
with prefect_api() as wait:
    from flows.monitor import monitor
    wait()
    json.dump(monitor(*sys.argv[1:]), sys.stdout)
    flush_records()
"""
COUNTED = """
import contextlib, io
from unittest import mock
from aiobotocore.endpoint import AioEndpoint
from bearing_cli.main import app
with mock.patch.object(AioEndpoint, "_send", autospec=True, side_effect=AioEndpoint._send) as sent:
    with contextlib.redirect_stdout(io.StringIO()):
        app(standalone_mode=False)
print('{"requests": %d}' % sent.call_count)
"""


def run_flow(data: Path, store: Path) -> Timed:
    """The `monitor` flow, with the start of a Prefect server."""
    return run_program([sys.executable, "-P", "-c", FLOW, str(data), str(store)])


def cpu_seconds(*arguments: object, tree: Path = OURS) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_command(*arguments, env=using(tree))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def trends(folder: Path, bearings: int = 200) -> None:
    data, store, old_store = folder / "trends", folder / "store", folder / "released-store"
    # A few rows give the first release the champion that it needs, and compile both sides' kernels.
    write_trends(data, bearings=2, hours=200)(200)
    run_command("run", data, "--store", old_store, env=using(folder / RELEASED))
    run_command("monitor", data, "--store", folder / "first-store")

    export = write_trends(data, bearings=bearings, hours=HOURS)
    export(HOURS - 2)
    released = cpu_seconds("predict", data, "--store", old_store, tree=folder / RELEASED)
    print(f"{f'CPU time, {bearings} bearings × {HOURS:,} rows':52}{RELEASED:>13}{'ours':>13}")
    for label, rows in (("first seen", HOURS - 2), ("one new row each", HOURS - 1), ("nothing new", HOURS - 1)):
        export(rows)
        print_share(f"  {label}", released, cpu_seconds("monitor", data, "--store", store))
    export(HOURS)
    flow = run_flow(data, store)
    print(f"{'the flow, one new row each, by the clock':65}{flow.seconds:10.1f} s, {flow.driver_gb:.2f} GB")


def requests(folder: Path, bucket: str, bearings: int = 30, snapshots: int = 100) -> None:
    """With the recordings, the store and a champion all in `bucket`."""

    def upload(bearing: int, number: int) -> None:
        path = write_snapshot(folder, bearing, number, points=1024, severity=0)
        filesystem.write(f"{bucket}/data/{path.relative_to(folder)}", path.read_bytes())

    def arguments(command: str, tree: Path) -> list[str]:
        return [command, f"{bucket}/data", "--store", f"{bucket}/store-{tree.name}"]

    def count() -> list[float]:
        program = [sys.executable, "-P", "-c", COUNTED]
        return [run_program(program + arguments(*side), env=using(side[1])).output["requests"] for side in sides]

    sides = ("predict", folder / RELEASED), ("monitor", OURS)
    for bearing, number in np.ndindex(bearings, snapshots):
        upload(bearing, number + 1)
    entries = [{"id": f"b{bearing}", "files": f"b{bearing}/*.npy"} for bearing in range(bearings)]
    keys = {"simulated": True, "sample_rate": RATE, "rpm": RPM, "interval_seconds": 3600, "bearing": entries}
    filesystem.write(f"{bucket}/data/dataset.toml", tomli_w.dumps(keys).encode())
    for _, tree in sides:
        run_command(*arguments("run", tree), "--set", "eemd.trials=2", env=using(tree))
    count()
    upload(0, snapshots + 1)
    print_share(f"S3 requests, one new file among {bearings * snapshots:,}", *count(), unit="")
    print_share("  nothing new", *count(), unit="")


def on_local_s3(folder: Path) -> None:
    from tests.servers import S3

    if not shutil.which("weed"):
        print("S3 requests are not counted: SeaweedFS's `weed` is not on the PATH. `.ci/run` installs it.")
        return
    os.environ.update(AWS_ACCESS_KEY_ID="bench", AWS_SECRET_ACCESS_KEY="bench", AWS_EC2_METADATA_DISABLED="true")
    for name in ("AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN"):
        os.environ.pop(name, None)
    (home := folder / "s3").mkdir()
    server = S3(home)
    os.environ.update(server.env)
    server.start()
    try:
        requests(folder, "s3://plant/bench")
    finally:
        server.stop()


def main() -> None:
    """Arguments choose among the parts `trends` and `s3`."""
    parts = {"trends": trends, "s3": on_local_s3}
    print_hardware()
    with tempfile.TemporaryDirectory() as name:
        unpack_released(Path(name))
        for part in sys.argv[1:] or parts:
            parts[part](Path(name))


if __name__ == "__main__":
    main()
