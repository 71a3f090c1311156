"""One recording of a dataset, as an array."""

import os

import numpy as np

from bearing_core.domain.errors import InputError
from bearing_core.recordings.dataset import Dataset
from bearing_core.recordings.discovery import open_dataset
from bearing_core.recordings.limits import read_listed
from bearing_core.recordings.waveforms import read_snapshot

SHOWN_BEARINGS = 20


def load_waveform(
    dataset: Dataset | str | os.PathLike[str], bearing: str, snapshot: int, *, channel: str | None = None
) -> np.ndarray:
    """One snapshot's acceleration in g, at the rate at which it was recorded: (points,), float32.

    `bearing` and `snapshot` are as in the rows of `features`. `channel` is one of the sensor's names, and by default
    the main one. A recording that a run would set aside raises InputError, with the reason.

    >>> load_waveform(dataset, "pump", 1).shape
    (4096,)
    """
    dataset = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    sensors = {each.id: each.sensor for each in dataset.bearings}
    if bearing not in sensors:
        raise InputError(f"{dataset.name} has no bearing {bearing!r}; it has {', '.join([*sensors][:SHOWN_BEARINGS])}")
    if (sensor := sensors[bearing]) is None:
        raise InputError(f"{dataset.name} is a trend table, which has no waveforms")
    if channel is not None and channel not in sensor.names:
        raise InputError(f"{bearing} has no channel {channel!r}; it has {', '.join(sensor.names)}")
    files = {file.snapshot: file for file in dataset.files[bearing]}
    if snapshot not in files:
        present = f"its {len(files):,} are numbered {min(files)} to {max(files)}" if files else "it has none"
        raise InputError(f"{bearing} has no snapshot {snapshot!r}: {present}")
    file = files[snapshot]
    return read_snapshot(read_listed(file.uri, file.size), file, sensor).channels[channel or sensor.names[0]].copy()
