"""The level under which a machine with no logged speed stands still."""

from collections.abc import Sequence

import numpy as np

MARGIN = 1.3
"""A threshold needs an almost empty band of this factor on either side."""
LEAST_RATIO = 2.5
FEWEST_STOPS = 2
GRID_STEP = 1.1


def standstill_range(levels: np.ndarray) -> tuple[float, float] | None:
    """The lowest gap that parts a bearing's levels, in order, into two groups that it moves between.

    One step up is no such pair of groups, since it may be a failure. Nor are single spikes.
    """
    positive = levels[levels > 0]
    if len(positive) < 2:
        return None
    fitting = [each for each in _grid(*np.quantile(positive, [0.005, 0.995])) if _parts_stops(levels, each)]
    running = [np.count_nonzero(levels >= each) for each in fitting]
    same = [each for each, count in zip(fitting, running, strict=True) if count > 0.85 * running[0]]
    return (same[0], same[-1]) if same else None


def _grid(low: float, high: float) -> list[float]:
    return np.exp(np.arange(np.log(low), np.log(high) + 1e-9, np.log(GRID_STEP))).tolist()


def _near(levels: np.ndarray, threshold: float) -> int:
    return int(np.count_nonzero((levels > threshold / MARGIN) & (levels < threshold * MARGIN)))


def _parts_stops(levels: np.ndarray, threshold: float) -> bool:
    is_running = levels >= threshold
    running, stopped = levels[is_running], levels[~is_running]
    starts, stops = (np.count_nonzero(np.diff(is_running.astype(int)) == step) for step in (1, -1))
    if stops < FEWEST_STOPS or starts < FEWEST_STOPS or len(running) < 2 * starts:
        return False
    if _near(levels, threshold) > 0.1 * min(len(running), len(stopped)):
        return False
    return bool(np.median(running) >= LEAST_RATIO * np.median(stopped))


def shared_threshold(ranges: Sequence[tuple[float, float]], levels: np.ndarray) -> float | None:
    """A round number within all `ranges`, where the fewest `levels` are. None if the ranges do not overlap."""
    grid = _grid(max(low for low, _ in ranges), min(high for _, high in ranges))
    counts = [_near(levels, each) for each in grid]
    emptiest = [each for each, count in zip(grid, counts, strict=True) if count == min(counts)]
    return float(f"{emptiest[len(emptiest) // 2]:.2g}") if grid else None
