"""Comparing templates of two and three points, many times faster than those of any length."""

import numpy as np

from bearing_core.signals.compiling import kernel, reordering_kernel
from bearing_core.signals.lanes import LANES, Lanes, filled, inlined, lane_sum, load_run, store_run, where

# Pads the templates, so far from them that nothing matches.
FAR = 1e9
# Where `_decay` levels off.
LEAST_SIMILARITY = 0.375**32
# The trapezoid rule on these nodes integrates a product of two bells to 1e-9.
NODES, NODE_STEP = 32, 1 / 3


def compare_short_templates(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`compare_templates` for a length of 2."""
    count, points = signals.shape
    short, long = np.zeros((2, count, points))
    _count_matches(signals, np.argsort(signals[:, :-1]), short, long)
    # Two points minus their mean are ± half their step.
    half_steps = np.sort(np.diff(signals[:, :-1])) / 2
    return short, long, np.column_stack([_pair_similarity(half_steps), _triple_similarity(signals)])


@inlined
def _larger(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def _decay(z: Lanes) -> Lanes:
    """exp(−z) for z ≥ 0, as exp(−z/32) to the 32nd power, up to z = 32. Libm's does not vectorise."""
    z = where(z < 32, z, filled(z, 32))
    root = 1 + z * (-1 / 32 + z * (1 / 2048 + z * (-1 / 196608 + z * (1 / 25165824))))
    for _ in range(5):
        root = root * root
    return root


@kernel
def _count_matches(signals: np.ndarray, orders: np.ndarray, short: np.ndarray, long: np.ndarray) -> None:
    """In order of their first points, a template can match only its neighbours."""
    templates = orders.shape[1]
    scratch = np.full((5, templates + LANES), FAR, np.float32)
    first, second, third, short_counts, long_counts = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for row in range(len(signals)):
        x, order = signals[row], orders[row]
        for i, start in enumerate(order):
            first[i], second[i], third[i] = x[start], x[start + 1], x[start + 2] if start + 1 < templates else FAR
        low = high = 0
        for i in range(0, templates, LANES):
            while first[i] - first[low] >= 1:
                low += 1
            while first[high] - first[min(i + LANES, templates) - 1] < 1:
                high += 1
            x0, x1, x2 = load_run(first, i), load_run(second, i), load_run(third, i)
            shorts = longs = filled(x0, -1)  # each one matches itself
            for j in range(low, high):
                distance = _larger(abs(x0 - first[j]), abs(x1 - second[j]))
                shorts = where(distance < 1, shorts + 1, shorts)
                longs = where(_larger(distance, abs(x2 - third[j])) < 1, longs + 1, longs)
            store_run(short_counts, i, shorts)
            store_run(long_counts, i, longs)
        for i, start in enumerate(order):
            short[row, start], long[row, start] = short_counts[i], long_counts[i]


@reordering_kernel
def _pair_similarity(values: np.ndarray) -> np.ndarray:
    """Σ exp(−(a − b)²) over the pairs of each sorted row, in linear time.

    Each term is 2/√π · ∫ bell(x − a)·bell(x − b) dx, with bell(x) = exp(−2x²). So each value's bell is
    multiplied by the sum of the earlier ones, on a grid that slides along.
    """
    count, points = values.shape
    totals, earlier = np.zeros(count), np.zeros(NODES)
    for row in range(count):
        earlier[:] = 0
        origin = 0
        for value in values[row]:
            node = int(np.floor(value / NODE_STEP)) - NODES // 2 + 1
            if node != origin:
                for k in range(NODES):
                    earlier[k] = earlier[k + node - origin] if 0 <= k + node - origin < NODES else 0
                origin = node
            offset, overlap = origin * NODE_STEP - value, 0.0
            for k in range(NODES):
                z = (offset + k * NODE_STEP) ** 2 * (2 / 256)
                bell = (1 + z * (-1 + z * (1 / 2 + z * (-1 / 6 + z * (1 / 24))))) ** 256
                overlap += bell * earlier[k]
                earlier[k] += bell
            totals[row] += overlap
    return totals * (2 / np.sqrt(np.pi) * NODE_STEP) + LEAST_SIMILARITY * points * (points - 1) / 2


@kernel
def _triple_similarity(signals: np.ndarray) -> np.ndarray:
    """Σ exp(−d²) over the pairs of each row's three-point templates, each minus its mean.

    Such a template is (bend − slope, −2·bend, bend + slope), so d = |Δbend| + max(|Δbend|, |Δslope|).
    """
    count, templates = len(signals), signals.shape[1] - 2
    totals = np.zeros(count)
    bends, slopes = np.full(templates + LANES, FAR, np.float32), np.zeros(templates + LANES, np.float32)
    for row in range(count):
        x = signals[row]
        for i in range(templates):
            bends[i], slopes[i] = ((x[i + 2] - x[i + 1]) - (x[i + 1] - x[i])) / 6, (x[i + 2] - x[i]) / 2
        for i in range(templates - 1):
            own_bend, own_slope, total = bends[i], slopes[i], filled(load_run(bends, 0), 0)
            for j in range(i + 1, templates, LANES):
                bend = abs(load_run(bends, j) - own_bend)
                distance = bend + _larger(bend, abs(load_run(slopes, j) - own_slope))
                total = total + _decay(distance * distance)
            padding = (i + 1 - templates) % LANES
            totals[row] += lane_sum(total) - LEAST_SIMILARITY * padding
    return totals
