"""Small recordings and descriptions for the tests."""

import io

import numpy as np

from bearing_core.domain.bearing import Sensor
from bearing_core.recordings.discovery import open_dataset
from bearing_core.recordings.waveforms import read_waveform

SIGNAL = np.random.default_rng(0).normal(0, 0.5, (2, 600)).round(4).astype(np.float32)
DEFAULTS = "sample_rate = 1000\ninterval_seconds = 60\n"
PUMP = '[[bearing]]\nid = "pump"\nfiles = "pump/*.csv"\n'


def rows(pattern="{x},{y}\n", signal=SIGNAL):
    """One line a point, with the channels as x and y, a counter as i and seconds as t."""
    return "".join(
        pattern.format(i=index, t=f"{index / 1000:.3f}", x=f"{x:.4f}", y=f"{y:.4f}")
        for index, (x, y) in enumerate(signal.T)
    )


def read(content, *channels, name="1.csv", **sensor):
    content = content.encode() if isinstance(content, str) else content
    return read_waveform(content, name, Sensor(1000, channels or (None,), **sensor))


def saved(save):
    """The bytes that `save` writes to a file."""
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def put(folder, names, content=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


def described(folder, description):
    put(folder, ["dataset.toml"], description)
    return open_dataset(folder)


def clock(dataset, bearing="pump"):
    return [(file.snapshot, file.age_seconds) for file in dataset.files[bearing]]
