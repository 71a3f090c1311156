"""Paper A's start of degradation."""

import numpy as np

EARLY_SNAPSHOTS = 32


def sigma_onset(levels: np.ndarray) -> int | None:
    """The first row after the early baseline whose level is above that baseline's median + 3σ."""
    early, later = levels[:EARLY_SNAPSHOTS], levels[EARLY_SNAPSHOTS:]
    if len(later) == 0:
        return None
    above = np.flatnonzero(later > np.median(early) + 3 * np.std(early))
    return EARLY_SNAPSHOTS + int(above[0]) if len(above) else None
