"""Approximate, sample and fuzzy entropy, in one vectorised pass over half of the distance matrix."""

import numpy as np
from numpy.typing import ArrayLike

from bearing_core.domain.errors import InputError
from bearing_core.signals.batches import standardise
from bearing_core.signals.compiling import kernel
from bearing_core.signals.lanes import LANES, Lanes, filled, inlined, lane_sum, load_run, store_run, where
from bearing_core.signals.templates import compare_templates

# The work is quadratic: this many points take a few seconds.
MAX_POINTS = 2**17
# Pads the signal, so far from it that nothing matches.
FAR = 1e9


def entropies(signal: ArrayLike, *, m: int = 2, r: float = 0.2) -> np.ndarray:
    """Approximate, sample and fuzzy entropy: (..., n) -> (..., 3), always finite.

    Each is −ln of how often templates that are alike over `m` points stay so for one more (Pincus, 1991; Richman and
    Moorman, 2000; Chen et al., 2007). The distance d is Chebyshev's, and `r` is in standard deviations.
    Fuzzy entropy takes each template minus its mean, with similarity exp(−(d/r)²). Where no two
    long templates match, sample entropy is its upper bound, the log of the number of pairs.

    >>> tone, noise = np.sin(np.arange(1000) / 5), np.random.default_rng(0).normal(size=1000)
    >>> entropies([tone, noise])[:, 1].round(1).tolist()
    [0.2, 2.2]
    """
    if not isinstance(m, int | np.integer) or m < 1 or not 1e-4 <= r <= 100:
        raise InputError(f"m must be a whole number from 1 up, and r between 0.0001 and 100, not {m!r} and {r!r}")
    signal = np.asarray(signal)
    rows, _ = standardise(signal, min_points=m + 2, max_points=MAX_POINTS)
    scaled, templates = rows / float(r), rows.shape[1] - m
    short, long, similarity = _compare_pairs(scaled) if m == 2 else compare_templates(scaled, int(m))

    short, long = short[:, : templates + 1].astype(np.float64), long[:, :templates].astype(np.float64)
    approximate = np.log((short + 1) / (templates + 1)).mean(axis=1) - np.log((long + 1) / templates).mean(axis=1)
    # Sample entropy leaves out the last short template, which has no long one.
    short_pairs, long_pairs = short.sum(axis=1) / 2 - short[:, -1], long.sum(axis=1) / 2
    all_pairs = templates * (templates - 1) / 2
    sample = np.log(np.where(long_pairs > 0, short_pairs / np.maximum(long_pairs, 1), all_pairs))
    fuzzy = np.log(similarity[:, 0] / similarity[:, 1])
    return np.stack([approximate, sample, fuzzy], axis=-1).reshape(*signal.shape[:-1], 3)


def _compare_pairs(signals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`compare_templates` for a length of 2, many times faster."""
    count, points = signals.shape
    padded = np.empty((count, points + LANES + 2), np.float32)
    padded[:, :points] = signals
    padded[:, points::2], padded[:, points + 1 :: 2] = FAR, -FAR
    # Two points minus their mean are ± half their step.
    half_steps = np.diff(padded) / 2
    half_steps[:, points - 2 :] = FAR
    short, long = np.zeros((2, *padded.shape), np.float32)
    similarity = np.zeros((count, 2))
    _compare_templates(padded, half_steps, points, short, long, similarity)
    return short, long, similarity


@inlined
def _larger(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def _decay(z: Lanes) -> Lanes:
    """exp(−z) for z ≥ 0, as exp(−z/32) to the 32nd power; it levels off near 1e-14. Libm's does not vectorise."""
    z = where(z < 32, z, filled(z, 32))
    root = 1 + z * (-1 / 32 + z * (1 / 2048 + z * (-1 / 196608 + z * (1 / 25165824))))
    for _ in range(5):
        root = root * root
    return root


@kernel
def _compare_templates(
    signals: np.ndarray,
    half_steps: np.ndarray,
    points: int,
    short_matches: np.ndarray,
    long_matches: np.ndarray,
    similarity: np.ndarray,
) -> None:
    """Count each template's matches and sum the pairs' similarities, for signals in units of r."""
    for row in range(len(signals)):
        x, half, short, long = signals[row], half_steps[row], short_matches[row], long_matches[row]
        zero = filled(load_run(x, 0), 0)
        for i in range(points - 2):
            x0, x1, x2, own_half = x[i], x[i + 1], x[i + 2], half[i]
            own_short = own_long = short_similarity = long_similarity = zero
            for j in range(i + 1, points - 1, LANES):
                d0, d1, d2 = load_run(x, j) - x0, load_run(x, j + 1) - x1, load_run(x, j + 2) - x2
                matches = _larger(d0 * d0, d1 * d1) < 1
                is_short = where(matches, filled(zero, 1), zero)
                is_long = where(d2 * d2 < 1, is_short, zero)
                own_short, own_long = own_short + is_short, own_long + is_long
                store_run(short, j, load_run(short, j) + is_short)
                store_run(long, j, load_run(long, j) + is_long)

                gap = load_run(half, j) - own_half
                short_similarity = short_similarity + _decay(gap * gap)
                mean = (d0 + d1 + d2) * (1 / 3)
                d0, d1, d2 = d0 - mean, d1 - mean, d2 - mean
                long_similarity = long_similarity + _decay(_larger(_larger(d0 * d0, d1 * d1), d2 * d2))
            short[i] += lane_sum(own_short)
            long[i] += lane_sum(own_long)
            similarity[row, 0] += lane_sum(short_similarity)
            similarity[row, 1] += lane_sum(long_similarity)
