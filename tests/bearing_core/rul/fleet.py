"""Made-up lives with a known alarm, and a whole run on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.life import History, Life, Segments
from bearing_core.extractors.denoised import DENOISED
from bearing_core.rul.evaluation import train_and_evaluate
from bearing_core.rul.settings import PAPER, RulSettings
from tests.bearing_core.health.lives import health_table

QUICK = RulSettings(steps=10, seeds=2)
QUICK_PAPER = RulSettings(**PAPER | {"steps": 1})


def history(name, healthy=40, worn=30, *, alarm=True, waveforms=False, ages=None, **bearing):
    """Level 1 for `healthy` snapshots, then rising to about 8. The alarm is at the first worn one."""
    rng = np.random.default_rng([healthy, worn])
    rows = np.arange(healthy + worn)
    wear = np.concatenate([np.zeros(healthy), np.linspace(0.15, 1, worn) ** rng.uniform(0.8, 1.5)])
    level = 8 ** (wear * rng.uniform(0.9, 1.1)) * rng.uniform(0.98, 1.02, len(rows))
    features = pd.DataFrame({"rms": level, "peak": 3 * level, "noise": rng.normal(size=len(rows)), "zero": 0.0})
    segments = None
    if waveforms:
        values = np.repeat(level, 2)[:, None] * rng.uniform(0.9, 1.1, (2 * len(rows), len(DENOISED.columns)))
        segments = Segments(DENOISED.columns, values.astype(np.float32), np.repeat(rows, 2))
        features = pd.DataFrame((values[::2] + values[1::2]) / 2, columns=DENOISED.columns)
    life = Life(
        Bearing(**{"id": name, "unit": name, "life": "failed"} | bearing),
        pd.DataFrame({"snapshot": rows + 1, "age_seconds": 60.0 * rows if ages is None else ages}),
        pd.DataFrame({"rms": level}),
        features,
        segments,
    )
    alarmed = (rows >= healthy) & alarm
    status = np.where(alarmed, "alarm", "healthy")
    return History(life, health_table(alarmed, status, relative_level=level, level_rise=level))


def fleet(count, *, tested=0, conditions=1, **options):
    """Lives b0, b1, ... of differing lengths. The last `tested` are marked test."""
    return [
        history(
            f"b{index}",
            healthy=35 + 17 * index % 50,
            worn=12 + 11 * index % 40,
            split="test" if index >= count - tested else "train",
            condition=f"load {index % conditions}",
            **options,
        )
        for index in range(count)
    ]


def head(whole, rows):
    return History(whole.life.between(0, rows), whole.health.iloc[:rows])


def with_level(whole, rows, level, *, status=None):
    """`whole`, with another level and perhaps another status at `rows`."""
    levels, features, health = whole.life.levels.copy(), whole.life.features.copy(), whole.health.copy()
    levels.iloc[rows] = features.iloc[rows, :2] = health.iloc[rows, -2:] = level
    if status:
        health.loc[health.index[rows], "status"] = status
    return History(replace(whole.life, levels=levels, features=features), health)


def run(histories, settings=QUICK, *, protocol="auto", seed=0):
    return train_and_evaluate(histories, settings, protocol=protocol, seed=seed)
