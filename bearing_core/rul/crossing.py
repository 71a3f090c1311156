"""When an indicator that is clearly rising will reach its alarm limit. It needs no model and no failure."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bearing_core.domain.life import History
from bearing_core.health.limits import limits_of
from bearing_core.rul.running_time import running_seconds

BLOCKS = 12
"""A window is read as the medians of this many blocks, so that knocks and dense sampling count for little."""
CLEAR_SLOPE = 8.0
"""In standard errors. It is high, because many windows are tried and their blocks are not independent."""
FARTHEST_WINDOWS = 10
"""A line is followed for at most this many times the time that it was seen for."""
SOONER, LATER = 10.0, 3.5
"""Real wear keeps to no curve. The interval runs from this much before the forecast to this much after a line's."""


class Forecast(NamedTuple):
    """Running time, with an 80% interval."""

    seconds: float
    low_seconds: float
    high_seconds: float


@dataclass(frozen=True)
class Crossing:
    """When `indicator` will reach `limit`."""

    indicator: str
    limit: float
    forecast: Forecast


def next_crossing(history: History) -> Crossing | None:
    """The soonest of the limits that are stated or standard. At `watch`, failing those, the main level's threshold."""
    life, rows = history.life, history.running
    limits, is_watched = limits_of(life), history.watch_row is not None and history.alarm_row is None
    if len(rows) < BLOCKS or not (limits or is_watched):
        return None
    ages = running_seconds(history)[rows]
    found = []
    for limit in limits:
        sign = 1 if limit.alarm >= limit.watch else -1
        if forecast := time_until(ages, sign * life.features[limit.name].to_numpy(float)[rows], sign * limit.alarm):
            found.append(Crossing(limit.name, limit.alarm, forecast))
    if is_watched and not found:
        # The threshold follows the operating point, so the level is read against it.
        level, baseline, alarm = (
            column.to_numpy(float)[rows]
            for column in (life.levels.iloc[:, 0], history.health["baseline"], history.health["alarm_level"])
        )
        span = np.where(alarm > baseline, alarm - baseline, np.nan)
        if np.isfinite(span[-1]) and (forecast := time_until(ages, 1 + (level - baseline) / span, 2.0)):
            found.append(Crossing(life.levels.columns[0], float(alarm[-1]), forecast))
    return min(found, key=lambda crossing: crossing.forecast.seconds, default=None)


def time_until(ages: np.ndarray, values: np.ndarray, limit: float) -> Forecast | None:
    """Follow the line or exponential that rises most clearly through the newest 12, 24, 48, … values, if any does."""
    is_known = np.isfinite(values)
    if is_known.sum() < BLOCKS or not is_known[-BLOCKS:].any():
        return None
    ages, values = ages[is_known] - ages[-1], values[is_known]
    newest = np.median(values[-3:])
    if newest >= limit or not _is_new_high(newest, values[: -len(values) // 4]):
        return None
    clearest, answer = CLEAR_SLOPE, None
    longest = len(values) // BLOCKS
    for size in sorted({*(2**power for power in range(longest.bit_length())), longest}):
        times, medians = (np.median(each[-BLOCKS * size :].reshape(BLOCKS, size), axis=1) for each in (ages, values))
        if times[-1] <= times[0] or not _keeps_rising(medians):
            continue
        fits = [_follow(times, medians, newest, limit)]
        if min(medians.min(), newest) > 0:
            fits.append(_follow(times, np.log(medians), np.log(newest), np.log(limit)))
        clarity, seconds = max(fits)
        if clarity > clearest:
            clearest, is_near = clarity, seconds <= -FARTHEST_WINDOWS * times[0]
            answer = Forecast(seconds, seconds / SOONER, max(seconds, fits[0][1]) * LATER) if is_near else None
    return answer


def _follow(times: np.ndarray, heights: np.ndarray, newest: float, limit: float) -> tuple[float, float]:
    """A line's slope in standard errors, and the time from 0 until it reaches `limit`."""
    centred = times - times.mean()
    slope = centred @ heights / (centred @ centred)
    if slope <= 0:
        return 0.0, 0.0
    error = np.std(heights - slope * centred, ddof=2) / np.linalg.norm(centred)
    # The line may already be past a limit that the values are not.
    now = np.clip(heights.mean() - slope * times.mean(), newest, (newest + limit) / 2)
    return float(slope / max(error, 1e-9 * slope)), float((limit - now) / slope)


def _is_new_high(newest: float, earlier: np.ndarray) -> bool:
    """Whether it is clear of its earlier range, unlike the top of a daily or weekly cycle."""
    usual, high = np.quantile(earlier, [0.5, 0.95])
    return bool(newest > high + (high - usual) / 4)


def _keeps_rising(medians: np.ndarray) -> bool:
    """Whether each quarter is above the one before, unlike a step that has levelled off."""
    return bool((np.diff(np.median(medians.reshape(4, -1), axis=1)) > 0).all())
