"""The fused index of each snapshot, from a baseline that is refitted as the healthy history grows."""

from collections.abc import Iterator

import numpy as np

from bearing_core.health.baseline import WINDOW, Baseline, fit_baseline
from bearing_core.health.fusion import Chart, calibrate
from bearing_core.health.onset import EARLY_SNAPSHOTS
from bearing_core.health.settings import HealthSettings

COLUMNS = ("health_hmm", "health_mahalanobis", "fused", "lower_limit", "upper_limit")
FIXED_OBSERVATIONS = 1000
FIRST_FIT_SNAPSHOTS = 10
# A fit takes at most this many windows, spread over the baseline.
MOST_WINDOWS = 300
# This share of the unseen scores, the worst, is taken for spikes and sets no limit.
SPIKE_SHARE = 0.05
# With fewer healthy scores than this, the last chart stays.
LEAST_SCORES = 4


class Monitor:
    """Scores running snapshots in order. Each is judged by a model and a chart made before it."""

    def __init__(self, observations: np.ndarray, rows: np.ndarray, settings: HealthSettings, *, seed: int) -> None:
        """`observations` is (n, features), and `rows` (n,) the snapshot of each, in order."""
        self._observations, self._rows, self._settings, self._seed = observations, rows, settings, seed
        self._baseline: Baseline | None = None
        self._chart: Chart | None = None
        self._unseen: list[tuple[np.ndarray, np.ndarray]] = []

    def refits(self, running: np.ndarray) -> Iterator[int]:
        """The rows at which to refit: once, or whenever the history has grown by a quarter."""
        rows = np.flatnonzero(running)
        if self._settings.baseline == "fixed":
            ends = np.cumsum(np.bincount(self._rows, minlength=len(running))[rows])
            count = min(int(np.searchsorted(ends, FIXED_OBSERVATIONS)) + 1, EARLY_SNAPSHOTS)
            yield from rows[count : count + 1].tolist()
            return
        count = FIRST_FIT_SNAPSHOTS
        while count < len(rows):
            yield int(rows[count])
            count += max(4, count // 4)

    def refit(self, healthy: np.ndarray) -> None:
        """Fit to the rows that `healthy` marks. It covers all the rows so far."""
        chosen = np.flatnonzero(healthy[self._rows[: np.searchsorted(self._rows, len(healthy))]])
        fixed = self._settings.baseline == "fixed"
        windows = np.arange(len(chosen)) // WINDOW
        chosen = chosen[:FIXED_OBSERVATIONS] if fixed else chosen[windows % (windows[-1] // MOST_WINDOWS + 1) == 0]
        self._baseline = fit_baseline(self._observations[chosen], self._settings, seed=self._seed)
        if self._baseline is None:
            return
        scores = self._baseline.score(self._observations[chosen]) if fixed else self._recent_scores(healthy)
        if len(scores) >= LEAST_SCORES:
            self._chart = calibrate(scores)

    def score(self, running: np.ndarray, start: int, end: int) -> np.ndarray:
        """`COLUMNS` for the rows from `start` to `end`: (end − start, 5), NaN where there is no answer."""
        table = np.full((end - start, len(COLUMNS)), np.nan)
        if self._baseline is None:
            return table
        first, last = np.searchsorted(self._rows, (start, end))
        chosen = np.flatnonzero(running[self._rows[:last]])
        chosen = chosen[max(np.searchsorted(chosen, first) - WINDOW + 1, 0) :]
        scores, rows = self._baseline.score(self._observations[chosen]), self._rows[chosen[WINDOW - 1 :]]
        self._unseen.append((rows, scores))
        if self._chart is not None:
            counts = np.bincount(rows - start, minlength=len(table))
            for column, index in enumerate(self._chart.indices(scores).T):
                sums = np.bincount(rows - start, index, len(table))
                np.divide(sums, counts, out=table[:, column], where=counts > 0)
            table[counts > 0, 3:] = self._chart.lower, self._chart.upper
        return table

    def _recent_scores(self, healthy: np.ndarray) -> np.ndarray:
        """What the newer healthy rows scored while no fit had seen them, spikes left out."""
        scores = np.vstack([np.empty((0, 2)), *(part[healthy[rows]] for rows, part in self._unseen[-3:])])
        if len(scores) == 0:
            return scores
        likelihood, distance = scores.T
        usual = likelihood >= np.quantile(likelihood, SPIKE_SHARE, method="lower")
        return scores[usual & (distance <= np.quantile(distance, 1 - SPIKE_SHARE, method="higher"))]
