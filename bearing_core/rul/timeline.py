"""Where a life stands in time: its onset of degradation and, once it has failed, the true answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bearing_core.domain.life import History, Life
from bearing_core.health.indicators import level_amplitudes
from bearing_core.health.settings import EARLY_SNAPSHOTS
from bearing_core.rul.settings import RulSettings


@dataclass(frozen=True)
class Timeline:
    """A life and its onset. Arrays have one value a snapshot."""

    life: Life
    ages: np.ndarray
    """Seconds."""
    running: np.ndarray
    """The newest row, up to each one, at which the machine was turning; before there is one, the first."""
    relative_level: np.ndarray
    """The main level over its baseline, as health judged it."""
    onset: int | None
    """The row from which the bearing degrades."""

    @classmethod
    def of(cls, history: History, settings: RulSettings) -> "Timeline":
        life = history.life
        running = np.full(len(life), history.running[:1].sum())
        running[history.running] = history.running
        running = np.maximum.accumulate(running)
        relative_level = history.health["relative_level"].to_numpy(dtype=float)[running]
        onset = sigma_onset(level_amplitudes(life)[running, 0]) if settings.onset == "sigma" else history.watch_row
        return cls(life, life.clock["age_seconds"].to_numpy(dtype=float), running, relative_level, onset)

    @cached_property
    def clock_seconds(self) -> np.ndarray:
        """Time since the onset plus one usual interval, so that it has a logarithm. From the onset on."""
        assert self.onset is not None
        intervals = np.diff(self.ages[: self.onset + 1])
        intervals = intervals[intervals > 0]
        interval = np.median(intervals) if len(intervals) else 1.0
        return self.ages[self.onset :] - self.ages[self.onset] + interval

    # What follows knows the end of the life. It labels and scores, and is never an input.

    @property
    def end_seconds(self) -> float:
        """The age when the machine last turned."""
        return float(self.ages[self.running[-1]])

    @property
    def failed(self) -> bool:
        """Whether the life failed, and was seen before it did."""
        return self.life.bearing.life == "failed" and self.end_seconds > self.ages[0]

    @property
    def degraded(self) -> bool:
        """Whether the life failed, and its onset came first."""
        return self.failed and self.onset is not None and self.ages[self.onset] < self.end_seconds

    @cached_property
    def true_seconds(self) -> np.ndarray:
        """Time left. NaN for a life that has not failed."""
        return np.maximum(self.end_seconds - self.ages, 0) if self.failed else np.full(len(self.ages), np.nan)

    @cached_property
    def true_fraction(self) -> np.ndarray:
        """Paper A's label: 1 at the onset, falling linearly to 0 at failure. NaN where there is none."""
        fraction = np.full(len(self.ages), np.nan)
        if self.degraded:
            fraction[self.onset :] = self.true_seconds[self.onset :] / self.true_seconds[self.onset]
        return fraction


def sigma_onset(levels: np.ndarray) -> int | None:
    """Paper A's start of degradation: the first later row whose level is above the early rows' median + 3σ."""
    early, later = levels[:EARLY_SNAPSHOTS], levels[EARLY_SNAPSHOTS:]
    if len(later) == 0:
        return None
    above = np.flatnonzero(later > np.median(early) + 3 * np.std(early))
    return EARLY_SNAPSHOTS + int(above[0]) if len(above) else None


def timelines(histories: Iterable[History], settings: RulSettings) -> dict[str, Timeline]:
    """By bearing id, the lives that take part: all but fixed-state recordings and bad data."""
    return {
        history.life.bearing.id: Timeline.of(history, settings)
        for history in histories
        if history.life.bearing.life != "none" and history.status != "bad_data"
    }


def evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """`count` of `rows`, evenly spread, with repeats if need be.

    So all lives weigh alike, and long ones cost no more.
    """
    return rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]
