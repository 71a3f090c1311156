"""The sample rate that a file states, and whether the one that is given agrees with it."""

from typing import NamedTuple

import numpy as np

from bearing_core.domain.errors import BadSnapshot
from bearing_core.recordings.units import SECONDS

TOLERANCE = 0.01
"""Clocks drift and people round. Fault frequencies are sought more widely than this."""
MOST_ROUNDING = 0.002
SLOWEST_HZ = 50.0
USUAL_RATES = np.array(
    [odd * 2.0**twos * 5.0**fives for odd in (1, 3, 441) for twos in range(21) for fives in range(8)]
)


class RateError(BadSnapshot):
    """The rate is unknown, or is not the one that the file states."""


class Rate(NamedTuple):
    """A rate as a file states it."""

    hz: float
    error: float = 0.0
    """How far the file's rounding may have moved it, as a fraction."""
    source: str = "its header"
    has_unit: bool = True
    """False for times that may be in seconds, milliseconds or less. `hz` takes them as seconds."""

    @property
    def value(self) -> float:
        """`hz`, or the usual rate that was rounded to it: a step of 0.000977 s is 1,024 Hz."""
        nearest = float(USUAL_RATES[np.argmin(np.abs(USUAL_RATES - self.hz))])
        is_rounded = abs(nearest / self.hz - 1) <= min(self.error, MOST_ROUNDING)
        return nearest if is_rounded else float(f"{self.hz:.7g}")

    @property
    def is_certain(self) -> bool:
        return self.error < 5 * TOLERANCE and (self.has_unit or self.hz >= SLOWEST_HZ)


def rate_of_step(seconds: float, *, rounding: float = 0.0) -> Rate | None:
    """From the time between two points, which may be out by `rounding` seconds."""
    return Rate(1 / seconds, rounding / seconds) if 1e-10 < seconds < 1e6 else None


def rate_of_times(times: np.ndarray, unit: str | None) -> Rate | None:
    """From a time column; None if it only counts the rows, or starts again."""
    if np.any(np.diff(times[:64].astype(np.float64)) < 0):  # such as CWRU's vibration, which is named X105_DE_time
        return None
    known = np.flatnonzero(np.isfinite(times))
    if len(times) > len(known) > 0.9 * len(times):
        times = np.interp(np.arange(known[0], known[-1] + 1), known, times[known])
    steps = np.diff(times.astype(np.float64))
    if len(steps) < 2 or not np.all(steps >= 0) or not 0 < steps.sum() < np.inf:
        return None
    if unit not in SECONDS and np.all(times % 1 == 0):
        return None
    span = float(steps.sum())
    # Times may be rounded, and a logger may pause between blocks.
    stray = np.abs(np.cumsum(steps - steps.mean())).max()
    uneven = float(max(2 * stray, steps[steps > 5 * np.median(steps[steps > 0])].sum()))
    hz = len(steps) / span / SECONDS.get(unit or "", 1.0)
    return Rate(hz, uneven / max(span - uneven, span * 1e-3) + 1e-9, "its time column", unit in SECONDS)


def settle_rate(stated: Rate | None, given: float | None) -> float:
    """The rate to use. Raises RateError if there is none, or if the two disagree."""
    if given is None:
        if stated is None or not stated.is_certain:
            raise RateError("it does not state its sample rate: set sample_rate (--sample-rate) to the logger's, in Hz")
        return stated.value
    if stated is not None:
        readings = [stated.hz] if stated.has_unit else [stated.hz / unit for unit in SECONDS.values()]
        if all(abs(given / hz - 1) > TOLERANCE + stated.error for hz in readings):
            nearest = stated._replace(hz=min(readings, key=lambda hz: abs(np.log(given / hz))))
            raise RateError(f"{stated.source} says {nearest.value:g} Hz, but the sample rate is given as {given:g} Hz")
    return given
