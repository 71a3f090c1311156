"""A small plant of running bearings, one in each state that the product knows, recorded on three axes."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bearing_core.recordings.public.facts import XJTU_SY
from bearing_core.simulation.waveform import AXES, simulate_snapshot

PLANT = "plant"
PLANT_FILE = r"[a-z\d-]+/\d{8}T\d{4}Z\.npy|[a-z\d-]+\.csv"
SNAPSHOTS, INTERVAL, SECONDS = 56, timedelta(hours=6), 0.75
NOMINAL_RPM, NOISE_G, IMBALANCE_G = 2100, 0.25, 0.025


class Story(NamedTuple):
    """What happens to one bearing. Rows count from the first snapshot of the plant."""

    id: str
    machine: str | None = None
    fault: str | None = None
    onset: int = 0
    last_g: float = 0.0
    """What the fault adds to the RMS at the newest row."""
    speeds: tuple[float, ...] = (1.0,)
    """Of the nominal, for four rows each in turn. 0 is a stop."""
    stopped_from: int = SNAPSHOTS
    axial_rise_from: int = SNAPSHOTS
    dead_from: int = SNAPSHOTS
    rows: range = range(SNAPSHOTS)


STORIES = (
    Story("pump-1-drive-end", "pump-1", "outer", onset=32, last_g=1.5),
    Story("pump-1-free-end", "pump-1", "outer", onset=38, last_g=0.4),
    Story("conveyor-2", None, "inner", onset=34, last_g=1.0, stopped_from=52),
    Story("fan-3", axial_rise_from=46),
    Story("fan-4", speeds=(1.0, 0.7, 1.0, 0.7, 0.0)),
    Story("pump-5", dead_from=48),
    Story("mixer-6", rows=range(36)),
    Story("pump-7", rows=range(51, SNAPSHOTS)),
)


def describe_plant(path: str, sample_rate: int) -> list[dict[str, Any]]:
    """The `[[bearing]]` entries, for a description from which `path` leads to the plant."""
    return [
        {
            "id": story.id,
            "files": f"{path}{story.id}/*.npy",
            "life": "running",
            **({"machine": story.machine} if story.machine else {}),
            "channel": AXES[0],
            "level_channels": AXES[1:],
            "points": round(SECONDS * sample_rate),
            "amplitude_unit": "g",
            "iso_class": "medium-flexible",
            "conditions_table": f"{path}{story.id}.csv",
            "order_column": "time",
            "speed_column": "rpm",
        }
        for story in STORIES
    ]


def plant_files(sample_rate: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """Each file's path within the plant, and its content. The newest snapshots are of the last few hours."""
    now = datetime.now(UTC)
    newest = now - (now - datetime(2000, 1, 1, tzinfo=UTC)) % INTERVAL
    for number, story in enumerate(STORIES):
        times = [newest - (SNAPSHOTS - 1 - row) * INTERVAL for row in story.rows]
        speeds = [story.speeds[row // 4 % len(story.speeds)] * (row < story.stopped_from) for row in story.rows]
        conditions = pd.DataFrame({"time": times, "rpm": NOMINAL_RPM * np.array(speeds)})
        yield f"{story.id}.csv", conditions.to_csv(index=False).encode()
        for row, time, speed in zip(story.rows, times, speeds, strict=True):
            waveform = _waveform(story, row, speed, sample_rate, np.random.default_rng([seed, 100 + number, row]))
            buffer = io.BytesIO()
            np.save(buffer, np.rec.fromarrays(list(waveform), names=",".join(AXES)))  # type: ignore[call-overload]
            yield f"{story.id}/{time:%Y%m%dT%H%MZ}.npy", buffer.getvalue()


def _waveform(story: Story, row: int, speed: float, sample_rate: int, rng: np.random.Generator) -> np.ndarray:
    worn = max(row + 1 - story.onset, 0) / (SNAPSHOTS - story.onset)
    waveform = simulate_snapshot(
        geometry=XJTU_SY.geometry,
        shaft_hz=NOMINAL_RPM / 60 * (speed or 1),
        sample_rate=sample_rate,
        points=round(SECONDS * sample_rate),
        faults={story.fault: story.last_g * worn * speed} if story.fault else {},
        noise=max(NOISE_G * speed * rng.lognormal(0, 0.02), 0.002),
        imbalance=IMBALANCE_G * speed**2,
        axes=len(AXES),
        seed=rng,
    )
    waveform[-1] *= 1.5 if row >= story.axial_rise_from else 1
    return waveform * (row < story.dead_from)
