"""Simulated fleets of any size, as NPY files."""

from pathlib import Path

import numpy as np
import tomli_w

from bearing_core.domain.bearing import Geometry
from bearing_core.simulation.waveform import simulate_snapshot

GEOMETRY = Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55)
RATE, RPM = 12_000, 2100
FAULTS = ("outer", "inner")


def write_snapshot(folder: Path, bearing: int, number: int, *, points: int, severity: float) -> Path:
    faults, seed = {FAULTS[bearing % 2]: severity}, 100_000 * bearing + number
    signal = simulate_snapshot(
        geometry=GEOMETRY, shaft_hz=RPM / 60, sample_rate=RATE, points=points, faults=faults, seed=seed
    )
    path = folder / f"b{bearing}/{number}.npy"
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, signal[0])
    return path


def write_fleet(folder: Path, *, bearings: int, snapshots: int, points: int) -> Path:
    """Failed lives, of which the last third are test bearings."""
    entries = []
    for bearing in range(bearings):
        onset = snapshots * (0.55 + 0.05 * (bearing % 5))
        for number in range(1, snapshots + 1):
            severity = max(0.0, 3 * (number - onset) / (snapshots - onset))
            write_snapshot(folder, bearing, number, points=points, severity=severity)
        split = "train" if bearing < 2 * bearings // 3 else "test"
        entries.append(
            {"id": f"b{bearing}", "files": f"b{bearing}/*.npy", "fault": FAULTS[bearing % 2], "split": split}
        )
    shared = {"simulated": True, "sample_rate": RATE, "rpm": RPM, "interval_seconds": 60, "life": "failed"}
    (folder / "dataset.toml").write_text(
        tomli_w.dumps(shared | {"geometry": GEOMETRY.model_dump(), "bearing": entries})
    )
    return folder
