"""What the regression reads: how long and how far a bearing's level has risen.

A row depends on no later snapshot. Every span is a share of the time so far, and never a count of snapshots,
so that it matters little how often a bearing is measured.
"""

import numpy as np

from bearing_core.rul.timeline import Timeline

INPUTS = ("clock", "damage", "surge", "peak", "age")
PORTABLE = 3
"""The first inputs mean the same on any machine. What the others mean is learnt from a site's own failures."""
AGE = INPUTS.index("age")
HEAD_START = 0.05
"""Damage is older than its episode. Without this share of the age, time left would begin at nothing."""
SMOOTHED, RECENT = 0.02, 0.5
"""Shares of the clock: over which the level is smoothed, and against which a surge is measured."""
HIGHEST_RISE = 100.0


def trend_inputs(timeline: Timeline) -> np.ndarray:
    """(snapshots, INPUTS)."""
    clock, log_rise = wear_clock(timeline), np.log(np.clip(timeline.level_rise, 1, HIGHEST_RISE))
    level = trailing_mean(timeline.ages, log_rise, SMOOTHED * clock)
    # A spall that wears smooth gets quieter, but no younger. What does not last two snapshots is a knock.
    lasted = np.minimum(level, level[timeline.running[np.maximum(timeline.running - 1, 0)]])
    peak = level.copy()
    for start, stop in timeline.episodes:
        peak[start:stop] = np.maximum(np.maximum.accumulate(lasted[start:stop]), level[start:stop])
    # Every episode begins with a rise. Only one that comes late in it tells of the end.
    surge = np.maximum(level - trailing_mean(timeline.ages, log_rise, RECENT * clock), 0)
    surge *= timeline.episode_seconds / clock
    age = np.maximum(timeline.ages, 1)
    return np.column_stack([np.log(clock / age), 1 - np.exp(-peak), surge, np.exp(peak) / 10, np.log(age)])


def wear_clock(timeline: Timeline) -> np.ndarray:
    """Seconds spent in episodes so far, with a head start."""
    within = np.diff(timeline.episode_seconds, prepend=0).clip(0)
    return np.cumsum(within) + HEAD_START * np.maximum(timeline.ages, 1)


def trailing_mean(ages: np.ndarray, values: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The mean over the `seconds` before each row, where a value holds since the row before it."""
    if len(ages) == 0:
        return values
    integral = np.cumsum(values * np.diff(ages, prepend=ages[0]))
    before_first = np.maximum(ages[0] - (ages - seconds), 0) * values[0]
    return (integral - np.interp(ages - seconds, ages, integral) + before_first) / seconds
