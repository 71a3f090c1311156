"""CPU time on a usual input and on one ten times as large. A ratio well over 10 grows faster than its input.

Arguments keep only the rows whose label holds one of them.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import bearing_core
from bearing_core.health.settings import HealthSettings
from bearing_core.lives.following import follow_life
from bearing_core.lives.plans import plan_lives
from bearing_core.monitoring.outlook import judge_together
from bearing_core.operations.cycle import run_cycle
from bearing_core.recordings import survey
from bearing_core.recordings.dataset import DataFacts
from bearing_core.recordings.discovery import Undescribed
from bearing_core.recordings.waveforms import read_recording
from bearing_core.report import plant
from bearing_core.settings import Settings
from bearing_core.signals.order_tracking import interpolate
from bearing_core.simulation.waveform import simulate_snapshot
from bearing_core.store.layout import open_store
from benchmarks.commands import FACTS
from benchmarks.exports import WAVEFORM_WRITERS, simulate_trends, write_table
from benchmarks.fleets import GEOMETRY, RATE, RPM, write_fleet
from benchmarks.measure import BEARING, best_in_turns, print_hardware

SCALES = (1, 10)
POINTS, HOURS = 36_000, 8760
# A call is repeated while that costs no more than this.
MOST_TURNS, SECONDS_A_ROW = 7, 1.0

Call = Callable[[], object]
Case = Callable[[Path, int], Call]
"""From a folder that does not exist yet and a scale, to what is timed."""


def cpu_seconds() -> float:
    """Of this process and of the commands that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def command(*arguments: object) -> None:
    subprocess.run([BEARING, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def vibration(points: int) -> np.ndarray:
    return simulate_snapshot(
        geometry=GEOMETRY, shaft_hz=RPM / 60, sample_rate=RATE, points=points, faults={"outer": 1}, imbalance=0.3
    )


def diagnosing(folder: Path, scale: int, *, swing: float = 0, has_tacho: bool = False, **speed: object) -> Call:
    """The speed swings by this share every three seconds."""
    even = np.arange(scale * POINTS)
    places = even + swing * 3 * RATE / (2 * np.pi) * np.sin(2 * np.pi * even / (3 * RATE))
    signal = np.array([interpolate(axis, places) for axis in vibration(len(even) + RATE)])
    tacho = (places / RATE * RPM / 60 % 1 < 0.2).astype(float) if has_tacho else None

    def call() -> None:
        verdict = bearing_core.diagnose(signal, sample_rate=RATE, geometry=GEOMETRY, tacho=tacho, **speed)
        assert verdict.fault == "outer", verdict

    return call


def written(folder: Path, scale: int, name: str) -> Path:
    folder.mkdir()
    WAVEFORM_WRITERS[name](folder / name, vibration(scale * POINTS))
    return folder / name


def diagnosing_a_file(folder: Path, scale: int) -> Call:
    return partial(command, "diagnose", written(folder, scale, "plain.csv"), *FACTS)


def reading(folder: Path, scale: int, *, name: str) -> Call:
    return partial(read_recording, written(folder, scale, name), sample_rate=RATE)


def opening(folder: Path, scale: int, *, layout: str, bearings: int, hours: int, grows: str) -> Call:
    size = {"bearings": bearings, "hours": hours}
    size[grows] *= scale
    return partial(bearing_core.open_dataset, write_table(folder, simulate_trends(**size), layout))


def drafting(folder: Path, scale: int, *, case: Case) -> Call:
    case(folder, scale)
    (folder / "dataset.toml").unlink()

    def call() -> None:
        for cached in (survey._survey, survey.time_inside):  # or a repeated call would read no file
            cached.cache_clear()
        with suppress(Undescribed):
            bearing_core.open_dataset(folder)

    return call


def listing(folder: Path, scale: int, *, bearings: int, snapshots: int) -> Call:
    data = write_fleet(folder, bearings=bearings * scale, snapshots=snapshots, points=256)
    return partial(bearing_core.open_dataset, data)


def assessing(folder: Path, scale: int, *, speed_column: str | None) -> Call:
    table = simulate_trends(bearings=1, hours=scale * HOURS)
    table["rms"] /= 1 if speed_column else table["rpm"]
    return partial(bearing_core.assess, table, level_columns="rms", speed_column=speed_column)


def drawing_the_fleet(folder: Path, scale: int) -> Call:
    data = write_table(folder / "data", simulate_trends(bearings=5, hours=200), "parquet")
    cycle = run_cycle(str(data), str(folder / "store"))
    copies = range(40 * scale)
    tiles = {f"{name}-{copy}": tile for name, tile in cycle.board.tiles.items() for copy in copies}
    changes = [
        each.model_copy(update={"bearing": f"{each.bearing}-{copy}"}) for each in cycle.events for copy in copies
    ]
    return partial(plant.render_fleet, cycle.data, replace(cycle.board, tiles=tiles), changes, None, [], [], 0)


def drawing_a_machine(folder: Path, scale: int) -> Call:
    trends = simulate_trends(bearings=2, hours=scale * HOURS)
    dataset = bearing_core.open_dataset(write_table(folder / "data", trends, "parquet"))
    store = open_store(str(folder / "store"), create=True)
    histories = [follow_life(store, plan, Settings(), run_id="", keep=False) for plan in plan_lives(dataset, None)]
    outlooks = judge_together(histories, HealthSettings(), None)
    exhibits, events = {name: {} for name in outlooks}, dict.fromkeys(outlooks, ())
    return partial(plant.render_machine, DataFacts.of(dataset), "pump", outlooks, exhibits, events)


def measuring(folder: Path, scale: int, *, grows: str, is_command: bool = False) -> Call:
    size = {"snapshots": 10, "points": 4096}
    size[grows] *= scale
    data = write_fleet(folder / "data", bearings=2, **size)

    def afresh() -> None:
        command("features", data, "--out", folder / "features.csv", "--store", folder / "store", "--workers", 1)
        shutil.rmtree(folder / "store")

    return afresh if is_command else partial(bearing_core.features, data, workers=1)


def recalling(folder: Path, scale: int) -> Call:
    data = write_fleet(folder / "data", bearings=2, snapshots=50 * scale, points=1024)
    call = partial(bearing_core.features, data, per="segment", store=folder / "store", settings={"eemd.trials": 2})
    call()
    return call


def cases() -> Iterator[tuple[str, Case]]:
    """Each label gives the usual size. What grows is marked with a star."""
    points = f"{POINTS:,}* points"
    yield f"diagnose, stated speed, {points}", partial(diagnosing, rpm=RPM)
    yield f"diagnose, speed search, {points}", partial(diagnosing, rpm_range=(600, 3600))
    yield f"diagnose, order tracking by a tachometer, {points}", partial(diagnosing, swing=0.08, has_tacho=True)
    yield f"diagnose, order tracking with none, {points}", partial(diagnosing, swing=0.08, rpm=RPM)
    yield f"bearing diagnose, CSV, {points}", diagnosing_a_file
    for name in WAVEFORM_WRITERS:
        yield f"read {name}, {points}", partial(reading, name=name)

    folders: list[tuple[str, Case]] = [
        (f"NPY files, {bearings:,}* bearings × {snapshots}", partial(listing, bearings=bearings, snapshots=snapshots))
        for bearings, snapshots in ((5, 100), (1000, 2))
    ]
    for layout, hours in (("csv", 4000), ("parquet", 4000), ("xlsx", 500), ("long", 2000), ("wide", 4000)):
        case = partial(opening, layout=layout, bearings=10, hours=hours, grows="hours")
        folders.append((f"{layout} table, 10 bearings × {hours:,}* rows", case))
    for layout in ("csv", "long", "wide"):
        case = partial(opening, layout=layout, bearings=100, hours=100, grows="bearings")
        folders.append((f"{layout} table, 100* bearings × 100 rows", case))
    weeks = partial(opening, layout="weeks", bearings=5, hours=HOURS // 2, grows="hours")
    folders.append(("weekly tables, 26* files", weeks))
    apart = partial(opening, layout="bearings", bearings=30, hours=100, grows="bearings")
    folders.append(("two tables a bearing, 30* bearings × 100 rows", apart))
    for label, case in folders:
        yield f"open {label}", case
    for label, case in folders:
        yield f"draft {label}", partial(drafting, case=case)

    yield f"assess, one speed, {HOURS:,}* rows", partial(assessing, speed_column=None)
    yield f"assess, three speeds, {HOURS:,}* rows", partial(assessing, speed_column="rpm")
    yield "the fleet's page, 200* bearings", drawing_the_fleet
    yield f"a machine's page, 2 bearings × {HOURS:,}* rows", drawing_a_machine
    yield "features, 20* snapshots of 4,096 points", partial(measuring, grows="snapshots")
    yield "features, 20 snapshots of 4,096* points", partial(measuring, grows="points")
    yield "features by segment, cached, 100* snapshots", recalling
    yield "bearing features, 20* snapshots of 4,096 points", partial(measuring, grows="snapshots", is_command=True)


def time_case(case: Case, folder: Path) -> list[float]:
    calls = [case(folder / str(scale), scale) for scale in SCALES]
    calls[0]()  # imports, and loads the kernels
    first = best_in_turns(calls, 1, cpu_seconds)
    further = best_in_turns(calls, min(int(SECONDS_A_ROW / sum(first)), MOST_TURNS), cpu_seconds)
    return list(map(min, first, further))


def main() -> None:
    print_hardware()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, which would count as a command's CPU time
    print(f"{'* is what grows':60}{'usual':>13}{'ten times':>13}{'ratio':>8}")
    for label, case in cases():
        if any(word in label for word in sys.argv[1:] or [""]):
            with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
                usual, large = time_case(case, Path(name))
            print(f"{label:60}{1e3 * usual:10.1f} ms{1e3 * large:10.1f} ms{large / usual:8.1f}", flush=True)


if __name__ == "__main__":
    main()
