"""Paper B's fused index of each snapshot, from a model and a chart that were made before it."""

from dataclasses import dataclass, replace

import numpy as np

from bearing_core.health.fusion import Chart, calibrate
from bearing_core.health.healthy_model import WINDOW, HealthyModel, fit_healthy_model
from bearing_core.health.settings import EARLY_SNAPSHOTS, HealthSettings

COLUMNS = ("health_hmm", "health_mahalanobis", "health_fused", "lower_limit", "upper_limit")
FIXED_OBSERVATIONS = 1000
FIRST_FIT_SNAPSHOTS = 10
# A fit takes at most this many observations, in windows that are spread over the healthy history.
MOST_OBSERVATIONS = 3000
# A chart is set on the scores since this many fits ago, and on no fewer scores than this.
CHARTED_FITS, LEAST_SCORES = 3, 4
# This share of those scores, the worst, is taken for spikes and sets no limit.
SPIKE_SHARE = 0.05


@dataclass(frozen=True)
class Index:
    """What the index carries from one running snapshot to the next."""

    healthy: np.ndarray
    """(observations, features): every `stride`-th window of the `learnt` healthy ones."""
    trailing: np.ndarray
    """The newest observations, which begin the next window."""
    unseen: tuple[np.ndarray, ...] = ()
    """For each recent fit, what healthy observations scored before any fit had seen them."""
    learnt: int = 0
    stride: int = 1
    snapshots: int = 0
    fitted_at: int = 0
    """How many snapshots there were at the last fit."""
    model: HealthyModel | None = None
    chart: Chart | None = None

    def snapshots_until_fit(self, counts: np.ndarray, settings: HealthSettings) -> int:
        """Of coming snapshots with these `counts` of observations, how many the present model is to score."""
        if settings.baseline == "growing":
            due = self.fitted_at + max(4, self.fitted_at // 4) if self.fitted_at else FIRST_FIT_SNAPSHOTS
            return due - self.snapshots
        if self.fitted_at:
            return len(counts) + 1
        enough = int(np.searchsorted(self.learnt + np.cumsum(counts), FIXED_OBSERVATIONS)) + 1
        return min(enough, EARLY_SNAPSHOTS - self.snapshots)

    def score(self, observations: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`COLUMNS` for each snapshot, and LL and MD for each observation. NaN where there is no answer yet."""
        table, scores = np.full((len(counts), len(COLUMNS)), np.nan), np.full((len(observations), 2), np.nan)
        if self.model is not None and len(observations):
            scores = self.model.score(np.vstack([self.trailing, observations]))
            if self.chart is not None:
                rows = np.arange(len(counts)).repeat(counts)
                table[:, :3] = np.transpose([np.bincount(rows, each) / counts for each in self.chart.indices(scores).T])
                table[:, 3:] = self.chart.lower, self.chart.upper
        return table, scores

    def learn(self, observations: np.ndarray, scores: np.ndarray, is_healthy: np.ndarray, snapshots: int) -> "Index":
        """The index after these observations, of which only the healthy ones are kept."""
        new, stride = observations[is_healthy], self.stride
        healthy = np.vstack([self.healthy, new[(self.learnt + np.arange(len(new))) // WINDOW % stride == 0]])
        while len(healthy) > MOST_OBSERVATIONS:
            healthy, stride = healthy[np.arange(len(healthy)) // WINDOW % 2 == 0], 2 * stride
        latest = [np.vstack([each, scores[is_healthy]])[-MOST_OBSERVATIONS:] for each in self.unseen[-1:]]
        return replace(
            self,
            healthy=healthy,
            trailing=np.vstack([self.trailing, observations])[1 - WINDOW :],
            unseen=(*self.unseen[:-1], *latest),
            learnt=self.learnt + len(new),
            stride=stride,
            snapshots=self.snapshots + snapshots,
        )

    def refit(self, settings: HealthSettings, *, seed: int) -> "Index":
        """A new model and chart, unless no healthy snapshot has come since the last."""
        if len(self.healthy) < WINDOW or (self.unseen and not len(self.unseen[-1])):
            return replace(self, fitted_at=self.snapshots)
        fixed = settings.baseline == "fixed"
        healthy = self.healthy[:FIXED_OBSERVATIONS] if fixed else self.healthy
        # A model of few observations scores them far better than new ones, so half are kept to set the chart.
        held = len(healthy) // 2 if fixed and 2 * WINDOW <= len(healthy) < FIXED_OBSERVATIONS else 0
        model = fit_healthy_model(healthy[: len(healthy) - held], settings, seed=seed)
        if model is None:
            return replace(self, fitted_at=self.snapshots)
        scores = model.score(healthy)[-held:] if fixed else _without_spikes(np.vstack([np.empty((0, 2)), *self.unseen]))
        chart = calibrate(scores) if len(scores) >= LEAST_SCORES else self.chart
        unseen = (*self.unseen[1 - CHARTED_FITS :], np.empty((0, 2)))
        return replace(self, model=model, chart=chart, unseen=unseen, fitted_at=self.snapshots)


def new_index(features: int) -> Index:
    return Index(np.empty((0, features), np.float32), np.empty((0, features), np.float32))


def _without_spikes(scores: np.ndarray) -> np.ndarray:
    if len(scores) == 0:
        return scores
    likelihood, distance = scores.T
    usual = likelihood >= np.quantile(likelihood, SPIKE_SHARE, method="lower")
    return scores[usual & (distance <= np.quantile(distance, 1 - SPIKE_SHARE, method="higher"))]
