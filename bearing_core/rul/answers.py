"""The table that every remaining-life model answers with."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bearing_core.rul.timeline import Timeline

QUANTILES = np.array([0.1, 0.5, 0.9])
SWANSON = np.array([0.3, 0.4, 0.3])
"""Swanson's rule: these weights of the three quantiles give nearly the mean."""


def interval(log_errors: ArrayLike) -> tuple[float, float]:
    """The ends of the 80% interval, as logarithms of multiples of the prediction, which it always holds."""
    low, _, high = np.quantile(np.asarray(log_errors), QUANTILES).tolist()
    return min(low, 0.0), max(high, 0.0)


def with_interval(log_seconds: np.ndarray, log_interval: tuple[float, float]) -> np.ndarray:
    """(n,) -> (n, QUANTILES), in seconds."""
    return np.exp(log_seconds[:, None] + [log_interval[0], 0, log_interval[1]])


def expected_fraction(timeline: Timeline, rows: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The share of the episode that is left, averaged over the uncertainty of `seconds`."""
    return seconds / (seconds + timeline.episode_seconds[rows, None]) @ SWANSON


def answer_table(
    timeline: Timeline,
    rows: np.ndarray,
    seconds: np.ndarray,
    fraction: np.ndarray,
    basis: str,
    by_age: np.ndarray | None,
) -> pd.DataFrame:
    """One row a snapshot: at `rows`, `seconds` and `fraction`; elsewhere the fleet's `by_age`, or nothing.

    `life_fraction` is 1 where an episode starts. `rul_seconds` is the median running time left, inside the 80%
    interval from `rul_low_seconds` to `rul_high_seconds`.
    """
    count = len(timeline.ages)
    times = np.full((count, len(QUANTILES)), np.nan) if by_age is None else by_age
    fractions, codes = np.full(count, np.nan), np.full(count, -1 if by_age is None else 0)
    times[rows], fractions[rows], codes[rows] = seconds, np.where(timeline.starts[rows] == rows, 1, fraction), 1
    return pd.DataFrame(
        {
            "life_fraction": fractions,
            "rul_seconds": times[:, 1],
            "rul_low_seconds": times[:, 0],
            "rul_high_seconds": times[:, 2],
            "rul_basis": pd.array(["fleet_life", basis], dtype="str").take(codes, allow_fill=True),
        },
        index=timeline.life.clock.index,
    )
