"""Lives built from given levels."""

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.life import Life, Segments


def table_life(features, level=None):
    """A trend table's life. The main level is the column `level`, or else the first."""
    features = pd.DataFrame(features).reset_index(drop=True)
    snapshots = np.arange(1, len(features) + 1)
    clock = pd.DataFrame({"snapshot": snapshots, "age_seconds": 60.0 * snapshots})
    return Life(Bearing("pump", "pump"), clock, features[[level or features.columns[0]]], features)


def waveform_life(levels, *, segments=8, features=12, change=0.0, seed=0):
    """A life with segment features: three follow the level, and `change` (in σ) shifts the others."""
    life = table_life({"rms": levels})
    rows = np.arange(len(levels)).repeat(segments)
    values = np.random.default_rng(seed).normal(size=(len(rows), features))
    values[:, :3] = np.asarray(levels)[rows, None] * (1 + 0.1 * values[:, :3])
    values[:, 3:] += np.broadcast_to(change, len(levels))[rows, None]
    names = tuple(f"imf1_{number}" for number in range(features))
    imf_segments = Segments(names, values.astype(np.float32), rows)
    return Life(life.bearing, life.clock, life.levels, life.features, imf_segments=imf_segments)


def noisy(shape, *, noise=0.02, seed=0):
    return np.asarray(shape, float) * np.random.default_rng(seed).lognormal(0, noise, len(shape))


def cut(life, rows):
    """The life as it stood after its first `rows` snapshots."""

    def cut_part(part):
        if isinstance(part, Segments):
            return Segments(part.names, part.values[part.rows < rows], part.rows[part.rows < rows])
        return part.iloc[:rows] if isinstance(part, pd.DataFrame) else part

    return Life(**{name: cut_part(part) for name, part in vars(life).items()})
