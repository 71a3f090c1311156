"""How long a machine has run. Stops do not wear a bearing."""

import numpy as np

from bearing_core.domain.life import STATUSES, History

GAP_INTERVALS = 5
"""A silence of more usual intervals than this is a stop, since most loggers rest with their machine."""
RECENT, HABIT = 32, 3
"""The usual interval is the third longest of the last 32, so a logger that reads in bursts is not taken to stop."""


def running_seconds(history: History) -> np.ndarray:
    """Each snapshot's age, less the stops before it."""
    clock = history.life.clock
    ages = clock["age_seconds"].to_numpy(float)
    intervals = np.diff(ages)
    counted = intervals.copy()
    if "time" in clock:  # an hour meter or a snapshot's number already stands still in a stop
        # Snapshots that were set aside show that the logger went on.
        snapshots = np.maximum(np.diff(clock["snapshot"].to_numpy()), 1)
        counted = _without_gaps(intervals / snapshots) * snapshots
    counted[history.health["status"].array.codes[1:] == STATUSES.index("stopped")] = 0
    return np.cumsum(np.append(ages[:1], counted))


def _without_gaps(intervals: np.ndarray) -> np.ndarray:
    rows = np.arange(HABIT, len(intervals))
    least = np.min([intervals[rows - back] for back in range(1, HABIT + 1)], axis=0)
    rows = rows[intervals[rows] > GAP_INTERVALS * least]  # no other can be a gap
    recent = np.append(np.zeros(RECENT), intervals)[rows[:, None] + np.arange(RECENT)]
    usual, counted = np.sort(recent, axis=1)[:, -HABIT], intervals.copy()
    counted[rows] = np.where((usual > 0) & (intervals[rows] > GAP_INTERVALS * usual), usual, intervals[rows])
    return counted
