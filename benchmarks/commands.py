"""What users call, from the shell to the answer, on small and large inputs."""

import os
import subprocess
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from bearing_core import load_model, open_dataset
from bearing_core.extractors.catalogue import extractors_for
from bearing_core.lives.plans import choose_recipe
from bearing_core.recordings.waveforms import read_snapshot
from bearing_core.settings import Settings
from benchmarks.fleets import RATE, RPM, write_fleet, write_snapshot
from benchmarks.measure import BEARING, best_seconds, print_hardware, time_command

BEARINGS = 6
FACTS = ("--sample-rate", RATE, "--rpm", RPM, "--geometry", "8,7.92,34.55")
BARE_LOOP_FILES = 40


def bare_loop_seconds(data: Path) -> float:
    """Reading and measuring one snapshot, with no cache, no Prefect and no Dask."""
    dataset = open_dataset(data)
    bearing, recipe = dataset.bearings[0], choose_recipe(dataset, Settings())
    files = dataset.files[bearing.id][:BARE_LOOP_FILES]
    assert recipe is not None and bearing.sensor is not None
    sensor = bearing.sensor

    def loop() -> None:
        for file in files:
            snapshot = read_snapshot(Path(file.uri).read_bytes(), file, sensor)
            for extractor in extractors_for(recipe):
                extractor(snapshot, bearing, recipe)

    with threadpool_limits(1):
        return best_seconds(loop, 2) / len(files)


def time_fleet(folder: Path, *, snapshots: int, points: int) -> None:
    print(f"\n{BEARINGS} lives of {snapshots} snapshots of {points:,} points")
    data = write_fleet(folder / "data", bearings=BEARINGS, snapshots=snapshots, points=points)
    store, workers = ("--store", folder / "store"), os.cpu_count() or 1
    bare = bare_loop_seconds(data) * BEARINGS * snapshots
    time_command("inspect", "inspect", data)
    cold = time_command("run, cold", "run", data, *store, "--workers", workers)
    print(
        f"{'  feature stage, per worker, of a bare loop':52}{bare / workers / cold.output['seconds']['features']:8.0%}"
    )
    time_command("run, warm", "run", data, *store)
    time_command("predict", "predict", data, *store)
    time_command("predict --report", "predict", data, *store, "--report", folder / "report.html")
    library = best_seconds(lambda: load_model(folder / "store").predict(data), 2)
    print(f"{'load_model(...).predict(...), imports done':52}{library:8.1f} s")
    (folder / "grid.toml").write_text('"rul.hidden" = [4, 8, 16]\n"rul.cell" = ["bilstm", "lstm"]')
    time_command("grid of 6 points", "grid", data, "--grid", folder / "grid.toml", *store)
    for bearing in range(BEARINGS):
        write_snapshot(data, bearing, snapshots + 1, points=points, severity=3)
    grown = time_command("run, one new snapshot a bearing", "run", data, *store)
    print(f"{'  snapshots decomposed':52}{grown.output['snapshots']['computed']:8}")


def main() -> None:
    print_hardware()
    helping = best_seconds(lambda: subprocess.run([BEARING, "--help"], check=True, capture_output=True), 5)
    print(f"{'--help':52}{helping:8.2f} s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for points in (32_768, 600 * RATE):
            file = write_snapshot(folder, 0, points, points=points, severity=1)
            time_command(f"diagnose, {points:,} points", "diagnose", file, *FACTS)
        time_command("demo, with no kernel compiled", "demo", env={"NUMBA_CACHE_DIR": str(folder / "kernels")})
        time_fleet(folder / "large", snapshots=150, points=30_001)


if __name__ == "__main__":
    main()
