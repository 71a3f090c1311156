"""The main level against the bearing's own past: is the machine running, and has it grown louder?"""

import math
import re
from bisect import insort
from dataclasses import dataclass

import numpy as np

from bearing_core.health.settings import HealthSettings
from bearing_core.life import Life

# Below this share of its baseline, the level is that of a stopped machine.
STOPPED_SHARE = 0.2
# Running snapshots that it takes to judge a stop, a rise, and the level's spread.
SNAPSHOTS_FOR_STOP, SNAPSHOTS_FOR_RISE, SNAPSHOTS_FOR_SPREAD = 3, 5, 20
# A new bearing is allowed twice the rise. The extra decays over this many snapshots.
RUN_IN_SNAPSHOTS = 25
# After a stop, the machine is allowed this many times the rise for this many snapshots.
WARM_UP_ALLOWANCE, WARM_UP_SNAPSHOTS = 5, 8
# A rise must clear the noise; on a scale with no true zero it is judged by the spread alone.
NOISE_SIGMAS, SIGNED_SIGMAS, OFFSET_SIGMAS = 3.5, 6.0, 20.0
# A start is known after this many snapshots, when the last two agree within this ratio.
START_SNAPSHOTS, STEADY_RATIO = 4, 1.3
# A waveform above this RMS, in g, is never from a stopped machine.
SURELY_RUNNING_G = 0.05
DECIBELS = re.compile(r"(?<![a-z])db[a-z]?(?![a-z])|decibel", re.IGNORECASE)


@dataclass(frozen=True)
class Track:
    """For each snapshot, its level and what the running snapshots before it say of that."""

    level: np.ndarray
    baseline: np.ndarray
    """Their median."""
    margin: np.ndarray
    """The rise over the baseline that is abnormal."""
    unit: np.ndarray
    """The rise that doubles the relative level: the baseline, on a scale with a true zero."""
    floor: np.ndarray
    """At or under this level the machine is stopped."""
    allowance: np.ndarray
    """What the margin is multiplied by, after a stop."""

    @property
    def running(self) -> np.ndarray:
        return self.level > self.floor

    @property
    def excess(self) -> np.ndarray:
        """The rise over the baseline, in margins."""
        return (self.level - self.baseline) / (self.margin * self.allowance)

    @property
    def relative(self) -> np.ndarray:
        """The level over the baseline. It is positive on any scale."""
        return np.maximum(1 + (self.level - self.baseline) / self.unit, STOPPED_SHARE)

    def frozen(self, row: int, levels: np.ndarray) -> "Track":
        """This track up to `row`, then the rest of `levels` against the baseline of that row."""
        rows = np.minimum(np.arange(len(levels)), row)
        allowance = np.where(np.arange(len(levels)) > row, 1.0, self.allowance[rows])
        return Track(
            levels, self.baseline[rows], self.margin[rows], self.unit[rows], self.floor[rows], allowance
        )


def main_level(life: Life) -> np.ndarray:
    """The first level of a life. One that is named as decibels becomes an amplitude."""
    level = life.levels.iloc[:, 0].to_numpy(np.float64, copy=True)
    return 10 ** (level.clip(-2000, 2000) / 20) if DECIBELS.search(str(life.levels.columns[0])) else level


def track_levels(levels: np.ndarray, settings: HealthSettings, *, in_g: bool) -> Track:
    """Follow `levels`, which are RMS values in g or else on an unknown scale.

    The track ends early where a start shows that all before it was standstill.
    """
    past = _Past()
    rows: list[tuple[float, ...]] = []
    medians: list[float] = []
    since_stop = math.inf
    for level in levels.tolist():
        baseline = past.quantile(0.5) if past.levels else level
        signed = not in_g and min(level if not past.levels else past.ranked[0], baseline) < 0
        signed = signed and baseline < SIGNED_SIGMAS * past.spread()
        floor = settings.standstill_g if in_g else 0.0
        if signed or (not in_g and level < 0 and len(past.levels) < SNAPSHOTS_FOR_STOP):
            floor = -math.inf
        elif len(past.levels) >= SNAPSHOTS_FOR_STOP:
            floor = max(floor, STOPPED_SHARE * baseline)
        margin, unit = _margin(past, baseline, settings.rise - 1, signed=signed, in_g=in_g)
        allowance = WARM_UP_ALLOWANCE if since_stop < WARM_UP_SNAPSHOTS else 1
        if level > floor:
            past.add(level)
            medians.append(baseline)
            since_stop += 1
            if not signed and _has_started(past.levels, medians, in_g=in_g):
                break
        else:
            since_stop = 0
        rows.append((level, baseline, margin, unit, floor, allowance))
    return Track(*np.array(rows).reshape(-1, 6).T.copy())


class _Past:
    """The running snapshots so far, kept sorted, so that a quantile is a look-up."""

    def __init__(self) -> None:
        self.levels: list[float] = []
        self.ranked: list[float] = []
        self.changes: list[float] = []

    def add(self, level: float) -> None:
        if self.levels:
            # Changes over a tenth of the history take in load cycles, but little of a step or a trend.
            insort(self.changes, abs(level - self.levels[-1 - len(self.levels) // 10]))
        self.levels.append(level)
        insort(self.ranked, level)

    def quantile(self, share: float) -> float:
        place = share * (len(self.ranked) - 1)
        return (self.ranked[math.floor(place)] + self.ranked[math.ceil(place)]) / 2

    def spread(self) -> float:
        """σ from the quartiles, drift included."""
        return (self.quantile(0.75) - self.quantile(0.25)) / 1.349 if self.levels else 0.0

    def noise(self) -> float:
        """σ from the median change."""
        return self.changes[len(self.changes) // 2] / 0.954 if self.changes else 0.0


def _margin(past: _Past, baseline: float, rise: float, *, signed: bool, in_g: bool) -> tuple[float, float]:
    """The abnormal rise, and the rise that doubles the relative level."""
    count, spread = len(past.levels), past.spread()
    unit = (SIGNED_SIGMAS * spread / rise if signed else 0.0) or abs(baseline) or 1.0
    if count < SNAPSHOTS_FOR_RISE:
        return math.inf, unit
    margin = rise * unit
    if not in_g and count >= SNAPSHOTS_FOR_SPREAD and spread > 0:
        # A level that sits on a large offset, as a temperature does, fails without ever rising by a fifth.
        margin = min(margin, OFFSET_SIGMAS * spread * rise / (HealthSettings().rise - 1))
    return max(margin * (1 + math.exp(-count / RUN_IN_SNAPSHOTS)), NOISE_SIGMAS * past.noise()), unit


def _has_started(levels: list[float], medians: list[float], *, in_g: bool) -> bool:
    """Whether the level has just stepped to a steady value far above all that came before.

    A failure keeps climbing. The longer the quiet record, the less likely it was a standstill, and the larger
    the step must be: 7 times after 10 snapshots, 25 times after 100.
    """
    before = len(levels) - START_SNAPSHOTS
    if before < 1 or (in_g and medians[before] > SURELY_RUNNING_G):
        return False
    low, high = sorted(levels[-2:])
    stepped = low * STOPPED_SHARE > medians[before] * (1 + before / RUN_IN_SNAPSHOTS)
    return stepped and high < STEADY_RATIO * low and levels[before] > STEADY_RATIO * medians[before]
