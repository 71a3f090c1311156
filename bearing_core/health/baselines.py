"""What each indicator is expected to be, from a bounded memory of earlier snapshots at a like speed and load.

Indicators are logarithms. Levels are kept as if at 1 rpm, which takes them to grow in proportion to the speed.
"""

from typing import NamedTuple

import numpy as np

from bearing_core.signals.compiling import part

CAPACITY = 512
# Operating points are alike within this much of the speed, and of the largest load so far.
LIKE_SPEED, LIKE_LOAD = 0.12, 0.25
# Where PLENTY snapshots lie within this share of that reach, they alone are used.
CLOSE = 1 / 3
# An estimate serves until the memory changes, or the operating point moves by this share of the reach.
UNMOVED = 0.1
FEWEST, PLENTY = 8, 32
# Three in four changes between two normal values are under this many σ. The median would miss a plant's long tails.
UPPER_QUARTILE = 1.627
# The rows of an estimate: from all that is remembered, and from what came before the present episode.
NOW, BEFORE = 0, 1

COUNTS = np.dtype([("size", "i8"), ("stride", "i8"), ("skipped", "i8"), ("is_estimated", "?")])


class Memory(NamedTuple):
    """Snapshots spread evenly over the life so far, oldest first, and the latest estimate from them."""

    counts: np.ndarray
    """One record of COUNTS. One snapshot in `stride` is kept."""
    values: np.ndarray
    """(CAPACITY, indicators)"""
    points: np.ndarray
    """(CAPACITY, 1 + loads)"""
    in_episode: np.ndarray
    reach: np.ndarray
    estimated_at: np.ndarray
    expected: np.ndarray
    """(2, indicators), NaN where there are too few like snapshots."""
    sigma: np.ndarray
    support: np.ndarray
    """(indicators,): how many like snapshots there are."""


def new_memory(indicators: int, conditions: int) -> Memory:
    return Memory(
        counts=np.array([(0, 1, 0, False)], COUNTS),
        values=np.zeros((CAPACITY, indicators), np.float32),
        points=np.zeros((CAPACITY, conditions), np.float32),
        in_episode=np.zeros(CAPACITY, bool),
        reach=np.array([LIKE_SPEED, *[np.finfo(float).tiny] * (conditions - 1)]),
        estimated_at=np.zeros(conditions),
        expected=np.zeros((2, indicators)),
        sigma=np.zeros(indicators),
        support=np.zeros(indicators, np.int64),
    )


@part
def estimate(memory: Memory, point: np.ndarray) -> None:
    """Bring `expected`, `sigma` and `support` up to date for this operating point."""
    counts = memory.counts[0]
    if counts["is_estimated"] and _distance(memory.estimated_at, point, memory.reach) <= UNMOVED:
        return
    counts["is_estimated"] = True
    _copy(point, memory.estimated_at)
    distances, close = np.empty(counts["size"]), 0
    for row in range(counts["size"]):
        distances[row] = _distance(memory.points[row], point, memory.reach)
        close += distances[row] <= CLOSE and not memory.in_episode[row]
    reach, like = CLOSE if close >= PLENTY else 1.0, np.empty(counts["size"])
    for column in range(len(memory.support)):
        for scope in (NOW, BEFORE):
            found = 0
            for row in range(counts["size"]):
                is_in_scope = scope == NOW or not memory.in_episode[row]
                if distances[row] <= reach and is_in_scope and not np.isnan(memory.values[row, column]):
                    like[found] = memory.values[row, column]
                    found += 1
            if scope == NOW:
                memory.support[column], memory.sigma[column] = found, _sigma(like[:found])
            if scope == NOW or FEWEST <= found < memory.support[column]:
                expected = np.median(like[:found]) if found >= FEWEST else np.nan
            memory.expected[scope, column] = expected


@part
def remember(memory: Memory, values: np.ndarray, point: np.ndarray, in_episode: bool) -> None:
    """Keep one snapshot in `stride`, and every one where little is known. Call `estimate` first."""
    counts = memory.counts[0]
    counts["skipped"] += 1
    if counts["skipped"] < counts["stride"] and least_support(memory, values) >= PLENTY:
        return
    if counts["size"] == CAPACITY:
        _thin(memory)
    row = counts["size"]
    _copy(values, memory.values[row])
    _copy(point, memory.points[row])
    memory.in_episode[row] = in_episode
    for load in range(1, len(point)):
        if abs(point[load]) * LIKE_LOAD > memory.reach[load]:
            memory.reach[load] = abs(point[load]) * LIKE_LOAD
    counts["size"], counts["skipped"], counts["is_estimated"] = row + 1, 0, False


@part
def least_support(memory: Memory, values: np.ndarray) -> int:
    """Among the indicators that have a value."""
    least = CAPACITY
    for column in range(len(values)):
        if not np.isnan(values[column]):
            least = min(least, memory.support[column])
    return least


@part
def shift(memory: Memory, column: int, change: float) -> None:
    """Move an indicator's baseline at every operating point. Its noise stays as it was."""
    for row in range(memory.counts[0]["size"]):
        memory.values[row, column] += change
    memory.counts[0]["is_estimated"] = False


@part
def end_episode(memory: Memory) -> None:
    for row in range(CAPACITY):
        memory.in_episode[row] = False
    memory.counts[0]["is_estimated"] = False


@part
def forget_episode(memory: Memory) -> None:
    """The way to an alarm is no noise: kept, it would raise the thresholds for the next."""
    for row in range(memory.counts[0]["size"]):
        for column in range(len(memory.support) * memory.in_episode[row]):
            memory.values[row, column] = np.nan
    memory.counts[0]["is_estimated"] = False


@part
def _distance(first: np.ndarray, second: np.ndarray, reach: np.ndarray) -> float:
    """In reaches, along the condition that differs most. An unknown condition is like only another unknown."""
    farthest = 0.0
    for axis in range(len(reach)):
        if np.isnan(first[axis]) != np.isnan(second[axis]):
            return np.inf
        if abs(first[axis] - second[axis]) / reach[axis] > farthest:
            farthest = abs(first[axis] - second[axis]) / reach[axis]
    return farthest


@part
def _sigma(values: np.ndarray) -> float:
    """From the changes over a tenth of the history, which take in load cycles but little of a step or a trend."""
    if len(values) < FEWEST:
        return np.nan
    lag = 1 + len(values) // 10
    changes = np.empty(len(values) - lag)
    for row in range(len(changes)):
        changes[row] = abs(values[row + lag] - values[row])
    return np.partition(changes, 3 * len(changes) // 4)[3 * len(changes) // 4] / UPPER_QUARTILE


@part
def _thin(memory: Memory) -> None:
    """Forget every second snapshot, but spare rare operating points while that leaves room."""
    is_common = np.empty(CAPACITY, np.bool_)
    for row in range(CAPACITY):
        like = 0
        for other in range(CAPACITY):
            like += _distance(memory.points[row], memory.points[other], memory.reach) <= 1
        is_common[row] = like > 2 * PLENTY
    spare, kept, common = is_common.sum() >= CAPACITY // 2, 0, 0
    for row in range(CAPACITY):
        common += is_common[row] or not spare
        if common % 2 or (spare and not is_common[row]):
            _copy(memory.values[row], memory.values[kept])
            _copy(memory.points[row], memory.points[kept])
            memory.in_episode[kept] = memory.in_episode[row]
            kept += 1
    memory.counts[0]["size"] = kept
    memory.counts[0]["stride"] *= 2


@part
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Numba takes seconds to compile `target[:] = source`."""
    for column in range(len(source)):
        target[column] = source[column]
