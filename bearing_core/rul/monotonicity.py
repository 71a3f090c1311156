"""Paper A's monotonicity index, and the choice of features by it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

THRESHOLD = 0.5
SMOOTHED_POINTS = 20


def monotonicity(series: np.ndarray) -> np.ndarray:
    """|rises − falls| / (K − 1), from 0 to 1: paper A's equation 15. (..., K) -> (...)."""
    moves = np.sign(np.diff(series))
    return np.abs(moves.sum(axis=-1)) / max(moves.shape[-1], 1)


def rank_features(lives: Sequence[pd.DataFrame]) -> dict[str, float]:
    """Each column's mean monotonicity over whole lives, best first.

    A life is first smoothed to the means of 20 consecutive stretches, so that the index measures
    the trend and not the noise, however often the life was sampled.
    """
    scores = [pd.Series(monotonicity(_smoothed(life.to_numpy(dtype=float)).T), index=life.columns) for life in lives]
    mean = pd.concat(scores, axis=1, join="inner").mean(axis=1)
    return {str(name): float(score) for name, score in mean.sort_values(ascending=False, kind="stable").items()}


def select_features(ranking: Mapping[str, float], *, at_least: int) -> tuple[str, ...]:
    """Of a ranking, best first: the features above the paper's threshold, and never fewer than `at_least`."""
    return tuple(name for place, name in enumerate(ranking) if place < at_least or ranking[name] > THRESHOLD)


def _smoothed(values: np.ndarray) -> np.ndarray:
    stretches = np.array_split(values, min(SMOOTHED_POINTS, len(values)))
    # Rounded, or the means of a constant column differ in their last bit and count as moves.
    return np.array([stretch.mean(axis=0) for stretch in stretches], dtype=np.float32)
