"""A model of a bearing's healthy observations, and the two scores that it gives to new ones."""

from dataclasses import dataclass

import numpy as np

from bearing_core.health.distance import gram_schmidt, mahalanobis
from bearing_core.health.settings import HealthSettings
from bearing_core.learning.hmm_parameters import HMMParameters

WINDOW = 10
# Of standardised features. It keeps a Gaussian from closing in on a few observations.
LEAST_VARIANCE = 0.05
# Features come as float32, so a smaller spread, as a share of their size, is rounding.
ROUNDING = 1e-6
# Standardised values stop here, so that their squares stay finite.
FARTHEST = 1e12


@dataclass(frozen=True)
class HealthyModel:
    """The standardisation, HMM and Gram-Schmidt directions of the healthy observations."""

    columns: np.ndarray
    """The features that vary."""
    mean: np.ndarray
    spread: np.ndarray
    hmm: HMMParameters
    own_likelihood: float
    """Per value, on the observations that were fitted."""
    directions: np.ndarray

    def score(self, observations: np.ndarray) -> np.ndarray:
        """LL of the trailing window, and MD: (n, features) -> (n − WINDOW + 1, 2).

        LL is per value and counted from the baseline's own, so that successive baselines share a scale.
        """
        from bearing_core.learning.hmm import GMMHMM

        standard = ((observations[:, self.columns] - self.mean) / self.spread).clip(-FARTHEST, FARTHEST)
        likelihood = GMMHMM.from_parameters(self.hmm).score_windows(standard, WINDOW) / (WINDOW * len(self.columns))
        distance = mahalanobis(standard[WINDOW - 1 :], self.directions)
        return np.column_stack([likelihood - self.own_likelihood, distance])


def fit_healthy_model(observations: np.ndarray, settings: HealthSettings, *, seed: int) -> HealthyModel | None:
    """Fit to (n, features), read as sequences of `WINDOW`. None if nothing varies."""
    from bearing_core.learning.hmm import GMMHMM

    size = np.abs(observations).max(axis=0).astype(np.float64)
    scaled = observations / np.where(size > 0, size, 1)
    columns = np.flatnonzero(scaled.std(axis=0) > ROUNDING)
    if len(columns) == 0:
        return None
    scaled, size = scaled[:, columns], size[columns]
    mean, spread = scaled.mean(axis=0), scaled.std(axis=0)
    standard = (scaled - mean) / spread
    lengths = np.bincount(np.arange(len(standard)) // WINDOW)
    # A window may begin in any state, so the start probabilities stay uniform.
    hmm = GMMHMM(settings.states, settings.gaussians, LEAST_VARIANCE, params="tmcw", random_state=seed)
    own_likelihood = hmm.fit(standard, lengths).score(standard, lengths) / standard.size
    return HealthyModel(
        columns, mean * size, spread * size, hmm.to_parameters(), own_likelihood, gram_schmidt(standard)
    )
