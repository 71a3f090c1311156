"""The main level against the bearing's own past: is the machine running, and has it grown louder?"""

import math
import re
from bisect import insort
from dataclasses import dataclass, replace

import numpy as np

from bearing_core.domain.life import Life
from bearing_core.health.settings import HealthSettings

# Under this share of its baseline, the level is that of a stopped machine.
STOPPED_SHARE = 0.2
# Running snapshots that it takes to judge a stop, a rise, and the level's spread.
SNAPSHOTS_FOR_STOP, SNAPSHOTS_FOR_RISE, SNAPSHOTS_FOR_SPREAD = 3, 5, 20
# Extra margins for a new bearing and for a restarted machine, and the snapshots over which they fall by 1/e.
RUN_IN_MARGINS, RUN_IN_SNAPSHOTS = 1, 25
WARM_UP_MARGINS, WARM_UP_SNAPSHOTS = 4, 6
# A pause of this many usual intervals may have been a stop.
PAUSE_INTERVALS = 5
# A rise has to clear the noise: by less if the median of many snapshots shows it.
NOISE_SIGMAS, SUSTAINED_SIGMAS, SUSTAINED_SNAPSHOTS = 3.5, 1.5, 25
# A scale with no true zero is taken to have one this many σ under the baseline.
SIGNED_SIGMAS, OFFSET_SIGMAS = 30.0, 100.0
# A start is known after this many snapshots, when the last two agree within this ratio.
START_SNAPSHOTS, STEADY_RATIO = 4, 1.75
# A waveform above this RMS, in g, is not the standstill before a start.
SURELY_RUNNING_G = 0.05
DECIBELS = re.compile(r"(?<![a-z])db[a-z]?(?![a-z\d])|decibel", re.IGNORECASE)


@dataclass(frozen=True)
class Track:
    """For each snapshot, its level and what the running snapshots before it say of that."""

    level: np.ndarray
    baseline: np.ndarray
    """Their median."""
    floor: np.ndarray
    """At or under this level the machine is stopped."""
    unit: np.ndarray
    """The rise that doubles the relative level: the baseline, on a scale with a true zero."""
    noise: np.ndarray
    """The rise that noise explains."""
    margin: np.ndarray
    """The rise that is abnormal; never less than `noise`."""
    warm_up: np.ndarray
    """What the margin is multiplied by, after a stop."""

    @property
    def running(self) -> np.ndarray:
        return self.level > self.floor

    @property
    def excess(self) -> np.ndarray:
        """The rise over the baseline, in margins."""
        return (self.level - self.baseline) / (self.margin * self.warm_up)

    @property
    def above_noise(self) -> np.ndarray:
        return self.level - self.baseline > self.noise

    @property
    def relative(self) -> np.ndarray:
        """The level over the baseline. It is positive on any scale."""
        return np.maximum(1 + (self.level - self.baseline) / self.unit, STOPPED_SHARE)

    def frozen(self, row: int, levels: np.ndarray) -> "Track":
        """This track up to `row`, then the rest of `levels` against the baseline of that row."""
        rows = np.arange(len(levels))
        held = Track(*(column[np.minimum(rows, row)] for column in vars(self).values()))
        return replace(held, level=levels, warm_up=np.where(rows > row, 1.0, held.warm_up))


def main_level(life: Life) -> np.ndarray:
    """The first level of a life. One that is named as decibels becomes an amplitude."""
    if len(life) == 0:
        return np.empty(0)
    level = life.levels.iloc[:, 0].to_numpy(np.float64, copy=True)
    return 10 ** (level.clip(-2000, 2000) / 20) if DECIBELS.search(str(life.levels.columns[0])) else level


def pauses(life: Life) -> np.ndarray:
    """The snapshots that follow an unusually long pause in the recording."""
    if len(life) == 0:
        return np.empty(0, bool)
    intervals = life.clock["age_seconds"].diff()
    return (intervals > PAUSE_INTERVALS * intervals.expanding().median()).to_numpy()


def track_levels(levels: np.ndarray, paused: np.ndarray, settings: HealthSettings, *, in_g: bool) -> Track:
    """Follow `levels`, which are RMS values in g or else on an unknown scale.

    The track ends early where a start shows that all before it was standstill.
    """
    past = _Past(settings, in_g=in_g)
    rows = []
    since_stop = math.inf
    for level, after_pause in zip(levels.tolist(), paused.tolist(), strict=True):
        baseline, floor, *rises = past.limits(level)
        stopped = level <= floor
        since_stop = -1 if stopped else 0 if after_pause else since_stop + 1
        if not stopped:
            past.add(level)
            if past.was_standstill():
                break
        warm_up = 1 + WARM_UP_MARGINS * math.exp(-since_stop / WARM_UP_SNAPSHOTS)
        rows.append((level, baseline, floor, *rises, warm_up))
    return Track(*np.array(rows).reshape(-1, 7).T.copy())


def _last_digit(level: float, coarsest: float) -> float:
    """The largest power of ten, up to `coarsest`, that `level` is a multiple of; 0 if it is under a millionth."""
    while coarsest > 5e-7:
        if math.isclose(level, round(level / coarsest) * coarsest, rel_tol=1e-6):
            return coarsest
        coarsest /= 10
    return 0.0


class _Past:
    """The levels of the running snapshots so far, also kept sorted, so that a quantile is a look-up."""

    def __init__(self, settings: HealthSettings, *, in_g: bool) -> None:
        self._settings, self._in_g = settings, in_g
        self._levels: list[float] = []
        self._ranked: list[float] = []
        self._changes: list[float] = []
        self._medians: list[float] = []
        self._digit = 0.0 if in_g else 1.0

    def add(self, level: float) -> None:
        if self._levels:
            # Changes over a tenth of the history take in load cycles, but little of a step or a trend.
            insort(self._changes, abs(level - self._levels[-1 - len(self._levels) // 10]))
        self._levels.append(level)
        self._digit = _last_digit(level, self._digit)
        insort(self._ranked, level)
        self._medians.append(self._quantile(0.5))

    def limits(self, level: float) -> tuple[float, float, float, float, float]:
        """A `Track`'s baseline, floor, unit, noise and margin for the next snapshot."""
        count = len(self._levels)
        baseline, spread = (self._medians[-1], self._spread()) if count else (level, 0.0)
        unit = abs(baseline) or 1.0
        floor = self._settings.standstill_g if self._in_g else 0.0
        if self._signed() or (level < 0 and count < SNAPSHOTS_FOR_STOP):
            unit, floor = SIGNED_SIGMAS * spread or unit, -math.inf
        elif count >= SNAPSHOTS_FOR_STOP:
            floor = max(floor, STOPPED_SHARE * baseline)
        if count < SNAPSHOTS_FOR_RISE:
            return baseline, floor, unit, math.inf, math.inf
        scale = unit
        if not self._in_g and count >= SNAPSHOTS_FOR_SPREAD and spread > 0:
            # A very steady column may sit on an offset, as decibels do, and fail without rising by a fifth.
            scale = min(unit, max(OFFSET_SIGMAS * spread, unit / 4))
        run_in = 1 + RUN_IN_MARGINS * math.exp(-count / RUN_IN_SNAPSHOTS)
        margin = (self._settings.rise - 1) * scale * run_in
        # In a rounded column, one step of the last digit is no rise.
        noise = max(self._noise(baseline, margin), 1.01 * min(_last_digit(level, self._digit), unit / 2))
        return baseline, floor, unit, noise, max(noise, margin)

    def was_standstill(self) -> bool:
        """Whether the level has just stepped to a steady value far above all that came before.

        A failure keeps climbing. The longer the quiet record, the less likely it was a standstill, and the
        larger the step must be: 7 times after 10 snapshots, and 20 times from 75 on.
        """
        before = len(self._levels) - START_SNAPSHOTS
        if before < 1 or self._signed():
            return False
        quiet, (low, high) = self._medians[before - 1], sorted(self._levels[-2:])
        return (
            not (self._in_g and quiet > SURELY_RUNNING_G)
            and min(self._levels[before:]) > STEADY_RATIO * quiet
            and low * STOPPED_SHARE > quiet * min(1 + before / 25, 4)
            and high < STEADY_RATIO * low
        )

    def _noise(self, baseline: float, margin: float) -> float:
        """The rise that noise explains."""
        # The median change between two normal values is 0.954σ.
        sigma = self._changes[len(self._changes) // 2] / 0.954
        recent = sorted(self._levels[-SUSTAINED_SNAPSHOTS:])
        sustained = recent[len(recent) // 2] - baseline > SUSTAINED_SIGMAS * max(sigma, margin)
        return sigma * (SUSTAINED_SIGMAS if sustained else NOISE_SIGMAS)

    def _signed(self) -> bool:
        """Whether negative values belong to the scale, so that ratios mean nothing."""
        return bool(self._ranked) and self._quantile(0.1) <= 0

    def _quantile(self, share: float) -> float:
        place = share * (len(self._ranked) - 1)
        return (self._ranked[math.floor(place)] + self._ranked[math.ceil(place)]) / 2

    def _spread(self) -> float:
        """σ from the quartiles, drift included."""
        return (self._quantile(0.75) - self._quantile(0.25)) / 1.349
