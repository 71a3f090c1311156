"""Lives built from given levels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing, Sensor
from bearing_core.domain.life import SEVERITY, STATUS, Life, Segments
from bearing_core.extractors.envelope import ENVELOPE
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from bearing_core.signals.fault_frequencies import ELEMENTS

DEFAULT = HealthSettings()


def table_life(features, levels=None, *, conditions=None, velocities=(), name="pump", **bearing):
    """A trend table's life. The levels are the columns `levels`, or else the first."""
    features = pd.DataFrame(features, dtype=float).reset_index(drop=True)
    snapshots = np.arange(1, len(features) + 1)
    clock = pd.DataFrame({"snapshot": snapshots, "age_seconds": 60.0 * snapshots})
    return Life(
        Bearing(name, name, **bearing),
        clock,
        features[levels or [features.columns[0]]],
        features,
        conditions=pd.DataFrame(conditions, dtype=float),
        velocity_columns=velocities,
    )


def waveform_life(levels, *, segments=8, change=0.0, outer=2.0, kurtosis=3.0, calibrated=True, **bearing):
    """One channel. Three segment features follow the level, and `change` (in σ) shifts the others."""
    levels = np.asarray(levels, float)
    columns = {"rms (x)": levels, "high_band (x)": levels / 2, "velocity (x)": levels, "kurtosis (x)": kurtosis}
    life = table_life(columns, sensor=Sensor(1000, ("x",), calibrated=calibrated), **bearing)
    rows = np.arange(len(levels)).repeat(segments)
    values = np.random.default_rng(0).normal(size=(len(rows), 12))
    values[:, :3] = levels[rows, None] * (1 + 0.1 * values[:, :3])
    values[:, 3:] += np.broadcast_to(change, len(levels))[rows, None]
    imf_segments = Segments(tuple(f"imf1_{number}" for number in range(12)), values.astype(np.float32), rows)
    ratios = {f"{element}_ratio": noisy(2 * np.ones(len(levels)), seed=9) for element in ELEMENTS}
    evidence = pd.DataFrame(np.nan, life.clock.index, ENVELOPE.columns).assign(**ratios, kurtosis=kurtosis)
    evidence = evidence.assign(
        shaft_hz=25.0,
        given_hz=25.0,
        shaft_source=0.0,
        axis=0.0,
        clutter=0.0,
        discounted_ratio=0.0,
        **{f"{e}_hz": 90.0 for e in ELEMENTS},
    )
    evidence["outer_ratio"] *= np.divide(outer, 2)
    return replace(life, imf_segments=imf_segments, evidence=evidence)


def steps(*parts):
    """Values from (value, snapshots) pairs."""
    return np.concatenate([np.full(count, float(value)) for value, count in parts])


def noisy(shape, *, noise=0.02, seed=0):
    return np.asarray(shape, float) * np.random.default_rng(seed).lognormal(0, noise, len(shape))


def assessed(life, settings=DEFAULT):
    return assess(life, settings, seed=0)


def health_table(alarmed, status, **columns):
    """The columns of health that the later stages read."""
    severity = pd.Categorical(np.where(alarmed, "alarm", "ok"), dtype=SEVERITY)
    return pd.DataFrame(
        {"alarm": alarmed, "severity": severity, "status": pd.Categorical(status, dtype=STATUS), **columns}
    )
