"""A healthy plant machine's year, as a wireless sensor with three axes would log it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from bearing_core.simulation.waveform import AXES

HOURS = 8760


def simulate_year(seed: int) -> pd.DataFrame:
    """Hourly `rpm`, `load` in percent, each axis's RMS, and `kurtosis`, for a machine on a drive that never wears.

    Each machine draws its own set points, how steeply its level follows the speed, a resonance, shifts of load that
    move the level by up to 30% either way, its working week, shutdowns, a louder warm-up, noise and stray knocks.
    """
    rng, hour = np.random.default_rng(seed), np.arange(HOURS)
    set_points = rng.uniform(0.5, 1, rng.integers(2, 8))
    speed = _spells(rng, lambda count: rng.choice(set_points, count), mean_hours=rng.uniform(6, 400))
    speed *= rng.lognormal(0, rng.uniform(0, 0.02), HOURS)
    load = _spells(rng, lambda count: rng.uniform(40, 100, count), mean_hours=rng.uniform(48, 1500))
    running = (hour % 24 < rng.choice([8, 16, 24])) & (hour % 168 < rng.choice([120, 168]))
    running &= _spells(rng, lambda count: rng.random(count) > 0.08, mean_hours=200)
    since_start = hour - np.maximum.accumulate(np.where(running, -1, hour))
    shared = (1 + (load - 70) / 100) * (1 + rng.uniform(0, 0.4) * np.exp(-since_start / 2))
    knocks = np.where(rng.random(HOURS) < 0.002, rng.uniform(2, 8, HOURS), 1)

    table = {"rpm": np.where(running, 1800 * speed, 0), "load": np.where(running, load, 0)}
    for axis in AXES:
        resonance = 1 + rng.uniform(0, 0.8) * np.exp(-np.square((speed - rng.uniform(0.5, 1)) / 0.06))
        level = rng.uniform(0.5, 2) * speed ** rng.uniform(0.5, 2) * resonance * shared * knocks
        table[axis] = np.hypot(level * running, 0.02) * rng.lognormal(0, rng.uniform(0.02, 0.1), HOURS)
    return pd.DataFrame(table).assign(kurtosis=3 * rng.lognormal(0, 0.04, HOURS) * knocks)


def _spells(rng: np.random.Generator, draw: Callable[[int], np.ndarray], *, mean_hours: float) -> np.ndarray:
    """A value for each hour, which is drawn anew at random times."""
    spell = np.cumsum(rng.random(HOURS) < 1 / mean_hours)
    return draw(spell[-1] + 1)[spell]
