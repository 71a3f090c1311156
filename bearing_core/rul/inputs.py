"""What the curve and the networks read. A row depends on no later snapshot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.health.indicators import level_amplitudes
from bearing_core.rul.timeline import Timeline

LEVEL_RATIO_BOUNDS = (0.1, 100.0)
TREND_INPUTS = 3
"""The small network's first inputs: the curve's two, and the present relative level."""


def feature_table(timeline: Timeline, *, denoise: bool) -> pd.DataFrame:
    """The candidates for selection: a trend table's columns, or the 13 features of each snapshot."""
    features = timeline.life.features.iloc[timeline.running]
    if timeline.life.long_segments is None:
        return features.dropna(axis=1, how="all").ffill().bfill()
    return features.filter(regex="^denoised_" if denoise else "^raw_")


def log_levels(timeline: Timeline) -> np.ndarray:
    """The mean over the levels of log(level / its baseline). (snapshots,)."""
    life, ratios = timeline.life, [timeline.relative_level]
    for level in np.nan_to_num(level_amplitudes(life)[timeline.running, 1:]).T:
        low, median = np.quantile(_baseline(timeline, level), [0.1, 0.5])
        if low > 0:  # a dead channel, or a scale with no true zero, has no ratio
            ratios.append(np.where(level > 0, level / median, np.nan))  # nor has one that dies later
    return np.nanmean(np.log(np.clip(ratios, *LEVEL_RATIO_BOUNDS)), axis=0)


def curve_inputs(timeline: Timeline) -> np.ndarray:
    """Log time since the onset, and the highest relative level since then. (snapshots from the onset, 2).

    The highest, because a spall that wears smooth gets quieter but not younger.
    A level is remembered only if it lasts two snapshots, so that a spike passes.
    """
    level = log_levels(timeline)
    lasted = np.minimum(level, level[timeline.running[np.maximum(timeline.running - 1, 0)]])
    peak = np.maximum(np.maximum.accumulate(lasted[timeline.onset :]), level[timeline.onset :])
    return np.column_stack([np.log(timeline.clock_seconds), np.exp(peak)])


def snapshot_series(timeline: Timeline, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The small network's input, (snapshots from the onset, TREND_INPUTS + names), and their rows.

    A feature x becomes asinh((x − median)/(|median| + σ)), with median and σ from before the onset:
    like a log ratio, but for either sign. One that is missing, or has no baseline, reads as unchanged.
    """
    values = _columns(timeline, names)[timeline.running]
    baseline = pd.DataFrame(_baseline(timeline, values))
    centre = baseline.median().to_numpy()
    unit = np.abs(centre) + baseline.std(ddof=0).to_numpy()
    relative = np.nan_to_num(np.arcsinh((values - centre) / np.where(unit > 0, unit, 1)))
    rows = np.arange(len(values))[timeline.onset :]
    level = np.exp(log_levels(timeline))
    return np.column_stack([curve_inputs(timeline), level[rows], relative[rows]]), rows


def segment_series(timeline: Timeline, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Paper A's input, (segments, names), and each segment's row. A trend table has one segment a row."""
    segments = timeline.life.long_segments
    if segments is None:
        values, rows = np.nan_to_num(_columns(timeline, names)), np.arange(len(timeline.ages))
    else:
        values, rows = segments.values[:, [segments.names.index(name) for name in names]], segments.rows
    turning = timeline.running[rows] == rows
    return values[turning].astype(float), rows[turning]


def windows(series: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
    """The `length` rows up to each of `ends`, padded with the first row. (ends, length, inputs)."""
    return series[np.maximum(ends[:, None] + np.arange(1 - length, 1), 0)]


def _columns(timeline: Timeline, names: Sequence[str]) -> np.ndarray:
    """An empty cell repeats the value before it."""
    return timeline.life.features.reindex(columns=list(names)).ffill().to_numpy(dtype=float)


def _baseline(timeline: Timeline, values: np.ndarray) -> np.ndarray:
    """The rows before the onset, less the last three, in which the level was already up."""
    assert timeline.onset is not None
    return values[np.unique(timeline.running[: max(timeline.onset - 3, 1)])]
