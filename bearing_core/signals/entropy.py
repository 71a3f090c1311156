"""Approximate, sample and fuzzy entropy."""

import numpy as np
from numpy.typing import ArrayLike

from bearing_core.domain.errors import InputError
from bearing_core.signals.batches import standardise
from bearing_core.signals.short_templates import compare_short_templates
from bearing_core.signals.templates import compare_templates

# The work is quadratic: this many points take a few seconds.
MAX_POINTS = 2**17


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
    rows, spread = standardise(signal, min_points=m + 2, max_points=MAX_POINTS)
    scaled, templates = rows / float(r), rows.shape[1] - m
    short, long, similarity = compare_short_templates(scaled) if m == 2 else compare_templates(scaled, int(m))

    short, long = short[:, : templates + 1].astype(np.float64), long[:, :templates].astype(np.float64)
    approximate = np.log((short + 1) / (templates + 1)).mean(axis=1) - np.log((long + 1) / templates).mean(axis=1)
    # Sample entropy leaves out the last short template, which has no long one.
    short_pairs, long_pairs = short.sum(axis=1) / 2 - short[:, -1], long.sum(axis=1) / 2
    all_pairs = templates * (templates - 1) / 2
    sample = np.log(np.where(long_pairs > 0, short_pairs / np.maximum(long_pairs, 1), all_pairs))
    fuzzy = np.where(spread > 0, np.log(similarity[:, 0] / similarity[:, 1]), 0)
    return np.stack([approximate, sample, fuzzy], axis=-1).reshape(*signal.shape[:-1], 3)
