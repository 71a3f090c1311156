"""The features that a network reads beside the trend. A row depends on no later snapshot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.health.indicators import operating_points
from bearing_core.rul.inputs import SMOOTHED, trailing_mean, wear_clock
from bearing_core.rul.timeline import Timeline

ROWS_A_CONDITION = 16
"""Healthy rows needed to learn how a feature follows one speed or load."""


def feature_table(timeline: Timeline, *, denoise: bool) -> pd.DataFrame:
    """The candidates for selection: a trend table's columns, or the 13 features of each snapshot."""
    features = timeline.life.features.iloc[timeline.running]
    if timeline.life.long_segments is None:
        return features.dropna(axis=1, how="all").ffill().bfill()
    return features.filter(regex="^denoised_" if denoise else "^raw_")


def feature_columns(timeline: Timeline, names: Sequence[str]) -> np.ndarray:
    """(snapshots, names). An empty cell repeats the value before it."""
    return timeline.life.features.reindex(columns=list(names)).ffill().to_numpy(dtype=float)


def feature_units(lives: Sequence[Timeline], names: Sequence[str]) -> np.ndarray:
    """What a change of each feature is measured in.

    0 stands for the bearing's own healthy value. A feature that is near zero while healthy, such as a skewness,
    has no such ratio, and gets its usual range in these lives' episodes.
    """
    has_ratio, ranges = [], []
    for life in lives:
        values = pd.DataFrame(feature_columns(life, names)[life.running])
        low, median = values.iloc[_healthy_rows(life, len(life.ages))].quantile([0.1, 0.5]).to_numpy()
        has_ratio.append(low > np.abs(median) / 2)
        ranges.append((values.iloc[life.labelled_rows] - median).abs().quantile(0.9))
    return np.where(np.mean(has_ratio, axis=0) > 0.5, 0, pd.DataFrame(ranges).median().fillna(0))


def feature_changes(timeline: Timeline, names: Sequence[str], units: np.ndarray, start: int) -> np.ndarray:
    """(snapshots, names): asinh of each feature's change, in `units`, from before the episode at `start`.

    That is like a log ratio, but for either sign. A feature that is missing, or has no baseline, reads as unchanged.
    """
    values, healthy = feature_columns(timeline, names)[timeline.running], _healthy_rows(timeline, start)
    centre = pd.DataFrame(values[healthy]).median().to_numpy()
    unit = np.where(units > 0, units, np.abs(centre))
    changes = np.nan_to_num(np.arcsinh((values - centre) / np.where(unit > 0, unit, np.inf)))
    changes -= _due_to_conditions(changes, operating_points(timeline.life)[timeline.running], healthy)
    seconds = SMOOTHED * wear_clock(timeline)
    return np.array([trailing_mean(timeline.ages, each, seconds) for each in changes.T]).reshape(-1, len(values)).T


def _healthy_rows(timeline: Timeline, stop: int) -> np.ndarray:
    return np.unique(timeline.running[:stop][timeline.starts[:stop] < 0])


def _due_to_conditions(changes: np.ndarray, points: np.ndarray, healthy: np.ndarray) -> np.ndarray | float:
    """The part of each change that followed speed and load while the bearing was healthy."""
    known = pd.DataFrame(points[healthy])
    varies = (known.max() > known.min()).to_numpy()
    if not 0 < ROWS_A_CONDITION * varies.sum() <= len(healthy):
        return 0.0
    within = np.clip(points, known.min().to_numpy(), known.max().to_numpy())
    offsets = np.nan_to_num(within - known.mean().to_numpy())[:, varies]
    return offsets @ np.linalg.lstsq(offsets[healthy], changes[healthy])[0]
