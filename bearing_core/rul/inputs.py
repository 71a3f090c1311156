"""What the curve and the networks read. A row depends on no later snapshot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.health.levels import STOPPED_SHARE, main_level
from bearing_core.rul.timeline import Timeline

LEVEL_RATIO_BOUNDS = (0.1, 100.0)
TREND_INPUTS = 3
"""The small network's first inputs: the curve's two, and the present relative level."""


def feature_table(timeline: Timeline, *, denoise: bool) -> pd.DataFrame:
    """The candidates for selection: a trend table's columns, or the 13 features of each snapshot."""
    features = timeline.life.features.iloc[timeline.running]
    if timeline.life.long_segments is None:
        return features
    return features.filter(regex="^denoised_" if denoise else "^raw_")


def require_features(timeline: Timeline, names: Sequence[str]) -> None:
    """Refuse a life that lacks a feature which the model reads."""
    if missing := [name for name in names if name not in timeline.life.features]:
        raise InputError(f"{timeline.life.bearing.id} lacks columns that the model needs: {', '.join(missing)}")


def log_levels(timeline: Timeline) -> np.ndarray:
    """The mean over the levels of log(level / its baseline). (snapshots,)."""
    life, ratios = timeline.life, [timeline.relative_level]
    for name in life.levels.columns[1:]:
        level = main_level(replace(life, levels=life.levels[[name]]))[timeline.running]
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
    like a log ratio, but for either sign.
    """
    values = timeline.life.features[list(names)].to_numpy(dtype=float)[timeline.running]
    baseline = _baseline(timeline, values)
    centre = np.median(baseline, axis=0)
    unit = np.abs(centre) + baseline.std(axis=0)
    relative = np.arcsinh((values - centre) / np.where(unit > 0, unit, 1))
    rows = np.arange(len(values))[timeline.onset :]
    level = np.exp(log_levels(timeline))
    return np.column_stack([curve_inputs(timeline), level[rows], relative[rows]]), rows


def segment_series(timeline: Timeline, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Paper A's input, (segments, names), and each segment's row. A trend table has one segment a row."""
    segments = timeline.life.long_segments
    if segments is None:
        values, rows = timeline.life.features[list(names)].to_numpy(), np.arange(len(timeline.ages))
    else:
        values, rows = segments.values[:, [segments.names.index(name) for name in names]], segments.rows
    turning = timeline.running[rows] == rows
    return values[turning].astype(float), rows[turning]


def windows(series: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
    """The `length` rows up to each of `ends`, padded with the first row. (ends, length, inputs)."""
    return series[np.maximum(ends[:, None] + np.arange(1 - length, 1), 0)]


def _baseline(timeline: Timeline, values: np.ndarray) -> np.ndarray:
    """The rows before the onset, less the last three, in which the level was already up."""
    assert timeline.onset is not None
    rows = np.unique(timeline.running[: max(timeline.onset - 3, 1)])
    # A record may begin at standstill, which health could not know at the time.
    level = main_level(timeline.life)[timeline.running]
    turning = rows[level[rows] * timeline.relative_level[timeline.onset] > STOPPED_SHARE * level[timeline.onset]]
    return values[turning if len(turning) else rows]
