"""Why a severity stands, in numbers."""

import numpy as np

from bearing_core.domain.bearing import Limit
from bearing_core.health.indicators import as_recorded

MOST_CAUSES = 3


def describe_rises(names: tuple[str, ...], first: np.ndarray, tracks: np.ndarray, *, least: float) -> list[str]:
    """The indicators that are over their thresholds, the furthest first; failing that, the one nearest to it."""
    share = np.nan_to_num(tracks["rise"] / np.where(tracks["watch"] > 0, tracks["watch"], np.inf))
    order = np.argsort(-share, kind="stable")
    phrases = []
    for column in [*order[share[order] > 1]] or [each for each in order[:1] if share[each] >= least]:
        track = tracks[column]
        amplitudes = np.exp([track["expected"] + track["rise"], track["expected"]])
        value, baseline = as_recorded(amplitudes, names[column], first[column])
        phrases.append(
            f"{names[column]} at {np.exp(track['rise']):.3g} times its baseline ({value:.3g} against {baseline:.3g})"
        )
    return phrases


def describe_limits(limits: tuple[Limit, ...], excess: np.ndarray, values: list[float]) -> list[str]:
    """The limits that one snapshot passes, the furthest first."""
    phrases = []
    for column in np.argsort(-excess[: len(limits)], kind="stable"):
        limit = limits[column]
        if excess[column] >= 0:
            name, passed = ("alarm", limit.alarm) if excess[column] >= 1 else ("watch", limit.watch)
            phrases.append(f"{limit.name} at {values[column]:.3g}, past its {name} limit of {passed:g}")
    return phrases


def listed(phrases: list[str]) -> str:
    more = len(phrases) - MOST_CAUSES
    return "; ".join(phrases[:MOST_CAUSES]) + (f"; and {more} more" if more > 0 else "")
