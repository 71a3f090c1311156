"""The shaft's angle over time, from a tachometer's pulses."""

import numpy as np

from bearing_core.signals.order_tracking import Rotation

FEWEST_PULSES = 3
# A gap this far from a whole number of usual ones is no pulse train's, and a train has under a fifth of those.
IRREGULAR, MOST_IRREGULAR = 0.2, 0.2
NEIGHBOURS = 7


def read_tachometer(pulses: np.ndarray, pulses_per_turn: float) -> Rotation | None:
    """The turns made at the rising edges of `pulses` (n,). None if they are too few, or only noise.

    A missed pulse is counted and a stray one is dropped, by comparing each gap with its neighbours.

    >>> read_tachometer(np.tile([0.0, 0, 5, 5], 50), pulses_per_turn=2).shaft_hz(sample_rate=80)
    10.0
    """
    edges = _rising_edges(pulses)
    if len(edges) < FEWEST_PULSES:
        return None
    gaps = np.diff(edges)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(gaps, NEIGHBOURS // 2, "reflect"), NEIGHBOURS)
    steps = gaps / np.median(around, axis=1)
    regular = (np.abs(steps - np.rint(steps)) <= IRREGULAR) & (steps > 0.5)
    if np.mean(np.abs(steps - 1) > IRREGULAR) > MOST_IRREGULAR:
        return None
    kept = np.r_[regular, False] | np.r_[False, regular]
    counts = np.r_[0, np.cumsum(np.rint(np.diff(np.r_[0, np.cumsum(steps)][kept])))]
    # One edge a turn leaves out the unevenness of the marks, and most of the jitter of sampling.
    marks = np.arange(0, counts[-1] + 1, min(max(round(pulses_per_turn), 1), counts[-1]))
    return Rotation(np.interp(marks, counts, edges[kept]), marks / pulses_per_turn)


def _rising_edges(pulses: np.ndarray) -> np.ndarray:
    """Where the signal rises past 60% of its range after having been under 40%, in points."""
    low, high = float(pulses.min()), float(pulses.max())
    lower, upper = low + 0.4 * (high - low), low + 0.6 * (high - low)
    decided = np.flatnonzero((pulses < lower) | (pulses > upper))
    up = pulses[decided] > upper
    after = decided[1:][up[1:] & ~up[:-1]]
    return after - (pulses[after] - upper) / (pulses[after] - pulses[after - 1])
