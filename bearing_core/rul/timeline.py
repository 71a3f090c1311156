"""Where a life stands in running time: its episodes and, once it has failed, the true answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bearing_core.domain.life import History, Life
from bearing_core.health.indicators import level_amplitudes
from bearing_core.health.settings import EARLY_SNAPSHOTS
from bearing_core.rul.running_time import running_seconds
from bearing_core.rul.settings import RulSettings


@dataclass(frozen=True)
class Timeline:
    """A life and its episodes. Arrays have one value a snapshot."""

    life: Life
    ages: np.ndarray
    """Seconds of running."""
    running: np.ndarray
    """The newest row, up to each one, at which the machine was turning; before there is one, the first."""
    level_rise: np.ndarray
    """The highest level over its baseline at a like operating point, as health judged it."""
    episodes: tuple[tuple[int, int], ...]
    """The first row of each, and the row after its last."""

    @classmethod
    def of(cls, history: History, settings: RulSettings) -> "Timeline":
        life, turning = history.life, history.running
        running = np.full(len(life), turning[:1].sum())
        running[turning] = turning
        running = np.maximum.accumulate(running)
        episodes = history.episodes
        if settings.onset == "sigma":
            onset = sigma_onset(level_amplitudes(life)[running, 0])
            episodes = [] if onset is None else [(onset, len(life))]
        level_rise = history.health["level_rise"].to_numpy(dtype=float)[running]
        return cls(life, running_seconds(history), running, level_rise, tuple(episodes))

    @property
    def onset(self) -> int | None:
        """The first row of the present episode."""
        return next((start for start, stop in self.episodes[-1:] if stop == len(self.ages)), None)

    @cached_property
    def starts(self) -> np.ndarray:
        """The first row of each snapshot's episode, or −1 outside one."""
        starts = np.full(len(self.ages), -1)
        for start, stop in self.episodes:
            starts[start:stop] = start
        return starts

    @cached_property
    def episode_seconds(self) -> np.ndarray:
        """Time since each snapshot's episode began, or 0 outside one."""
        return np.where(self.starts >= 0, self.ages - self.ages[self.starts], 0)

    def rows_in_episodes(self, *, past: bool) -> np.ndarray:
        """Those of the present episode and, with `past`, of the ones that have ended."""
        return np.flatnonzero((self.starts >= 0) & (past | (self.starts == self.onset)))

    def clock_seconds(self, rows: np.ndarray) -> np.ndarray:
        """Time in the episode plus one usual interval, so that it has a logarithm."""
        clock = self.episode_seconds[rows]
        for start in np.unique(self.starts[rows]):
            intervals = np.diff(self.ages[: start + 1])
            clock[self.starts[rows] == start] += np.median(intervals[intervals > 0]) if intervals.any() else 1.0
        return clock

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
    def labelled_rows(self) -> np.ndarray:
        """The running rows that are in an episode and before the failure."""
        is_running = self.running == np.arange(len(self.ages))
        rows = np.flatnonzero((self.starts >= 0) & (self.true_seconds > 0) & is_running)
        return rows if len(rows) else np.flatnonzero(self.true_fraction > 0)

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


def spread(rows: np.ndarray, count: int, *, power: float = 1) -> np.ndarray:
    """`count` of `rows`, with repeats if need be: evenly spread, or with a higher `power` denser at the start.

    So all lives weigh alike, and long ones cost no more.
    """
    return rows[(((np.arange(count) + 0.5) / count) ** power * len(rows)).astype(int)]
