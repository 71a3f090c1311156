"""Simulated fleets of any size, as NPY files or trend tables."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

from bearing_core.domain.bearing import Geometry
from bearing_core.simulation.waveform import simulate_snapshot

GEOMETRY = Geometry(balls=8, ball_diameter=7.92, pitch_diameter=34.55)
RATE, RPM = 12_000, 2100
FAULTS = ("outer", "inner")
HOURS = 8760
TREND_KEYS = {"simulated": True, "bearing_column": "tag", "order_column": "time", "level_columns": ["rms"]}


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


def trend_table(numbers: range, hours: int) -> pd.DataFrame:
    """Hourly rows of these bearings, up to the present hour. One in twenty wears."""
    random, end = np.random.default_rng(numbers.start), datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    wear = 1 + 3 * np.outer(np.linspace(-19, 1, hours).clip(0), np.array(numbers) % 20 == 0)
    rms = wear * random.lognormal(0, 0.04, wear.shape)
    return pd.DataFrame(
        {
            "time": pd.date_range(end=end, periods=hours, freq="h").repeat(len(numbers)),
            "tag": np.tile([f"b{number}" for number in numbers], hours),
            "rms": rms.ravel().round(4),
            "peak": (rms * random.lognormal(1.2, 0.1, rms.shape)).ravel().round(4),
            "kurtosis": random.lognormal(1.1, 0.05, rms.size).round(3),
        }
    )


def write_trends(folder: Path, *, bearings: int, hours: int, tables: int = 1) -> Callable[[int], None]:
    """Describe a fleet whose bearings are spread over so many tables. Returns what exports the first so many hours."""
    each = bearings // tables
    frames = [trend_table(range(table * each, (table + 1) * each), hours) for table in range(tables)]
    entries = [{"id": f"b{number}", "table": f"{number // each}.parquet"} for number in range(each, bearings)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dataset.toml").write_text(tomli_w.dumps(TREND_KEYS | {"table": "0.parquet", "bearing": entries}))

    def export(rows: int) -> None:
        for table, frame in enumerate(frames):
            frame.iloc[: rows * each].to_parquet(folder / f"{table}.parquet")

    return export
