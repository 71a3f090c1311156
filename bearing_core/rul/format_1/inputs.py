"""What a format 1 curve and small network read, over the present episode."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_core.health.indicators import level_amplitudes
from bearing_core.rul.features import feature_columns
from bearing_core.rul.timeline import Timeline

LEVEL_RATIO_BOUNDS = (0.1, 100.0)


def _log_levels(timeline: Timeline, relative_level: np.ndarray) -> np.ndarray:
    """The mean over the levels of log(level / its baseline). (snapshots,)."""
    life, ratios = timeline.life, [relative_level[timeline.running]]
    for level in np.nan_to_num(level_amplitudes(life)[timeline.running, 1:]).T:
        low, median = np.quantile(_baseline(timeline, level), [0.1, 0.5])
        if low > 0:  # a dead channel, or a scale with no true zero, has no ratio
            ratios.append(np.where(level > 0, level / median, np.nan))  # nor has one that dies later
    return np.nanmean(np.log(np.clip(ratios, *LEVEL_RATIO_BOUNDS)), axis=0)


def trend_inputs(timeline: Timeline, relative_level: np.ndarray) -> np.ndarray:
    """Log time since the onset, the highest relative level since then, and the present one. (rows from it, 3)."""
    level, rows = _log_levels(timeline, relative_level), timeline.rows_in_episodes(past=False)
    lasted = np.minimum(level, level[timeline.running[np.maximum(timeline.running - 1, 0)]])
    peak = np.maximum(np.maximum.accumulate(lasted[rows]), level[rows])
    return np.column_stack([np.log(timeline.clock_seconds(rows)), np.exp(peak), np.exp(level[rows])])


def feature_inputs(timeline: Timeline, names: Sequence[str]) -> np.ndarray:
    """(rows from the onset, names).

    A feature x becomes asinh((x − median)/(|median| + σ)), with median and σ from before the onset:
    like a log ratio, but for either sign. One that is missing, or has no baseline, reads as unchanged.
    """
    values = feature_columns(timeline, names)[timeline.running]
    baseline = pd.DataFrame(_baseline(timeline, values))
    centre = baseline.median().to_numpy()
    unit = np.abs(centre) + baseline.std(ddof=0).to_numpy()
    return np.nan_to_num(np.arcsinh((values - centre) / np.where(unit > 0, unit, 1)))[timeline.onset :]


def _baseline(timeline: Timeline, values: np.ndarray) -> np.ndarray:
    """The rows before the onset, less the last three, in which the level was already up."""
    assert timeline.onset is not None
    return values[np.unique(timeline.running[: max(timeline.onset - 3, 1)])]
