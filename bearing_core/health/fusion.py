"""Two health indices from two scores, their Dempster-Shafer fusion, and its control chart."""

from dataclasses import dataclass, replace

import numpy as np

HEALTHY_INDEX = 0.99
# The likelihood index is ½ this many σ from the baseline.
HALF_HEALTH_SIGMAS = 20.0
CHART_SIGMAS = 3.0
LEAST_SPREAD = 1e-9


def confidence(index: np.ndarray) -> float:
    """1 − the variance of the min-max scaled index: a steady index is trusted more."""
    span = np.ptp(index)
    return float(1 - np.var(index / span)) if span else 1.0


def dempster(first: np.ndarray, second: np.ndarray, first_confidence: float, second_confidence: float) -> np.ndarray:
    """m(normal) by Dempster's rule, from masses c·HI (normal), c·(1 − HI) (abnormal) and 1 − c (either).

    Total conflict gives ½.
    """
    either1, either2 = 1 - first_confidence, 1 - second_confidence

    def agreeing(share1: np.ndarray, share2: np.ndarray) -> np.ndarray:
        mass1, mass2 = first_confidence * share1, second_confidence * share2
        return mass1 * mass2 + mass1 * either2 + either1 * mass2

    normal = agreeing(first, second)
    consistent = normal + agreeing(1 - first, 1 - second) + either1 * either2
    return np.divide(normal, consistent, out=np.full_like(normal, 0.5), where=consistent > 0)


@dataclass(frozen=True)
class Chart:
    """The scales of both indices, the confidence in each, and the limits of their fusion."""

    alpha: float
    beta: float
    gamma: float
    confidences: tuple[float, float] = (1.0, 1.0)
    lower: float = 0.0
    upper: float = 1.0

    def indices(self, scores: np.ndarray) -> np.ndarray:
        """(n, 2) of LL and MD -> (n, 3) of HI₁, HI₂ and their fusion.

        HI₁ = ½ + arctan(α·LL + β)/π and HI₂ = 1 − (2/π)·arctan(γ·MD).
        """
        likelihood = 0.5 + np.arctan(self.alpha * scores[:, 0] + self.beta) / np.pi
        distance = 1 - 2 / np.pi * np.arctan(self.gamma * scores[:, 1])
        return np.column_stack([likelihood, distance, dempster(likelihood, distance, *self.confidences)])


def calibrate(scores: np.ndarray) -> Chart:
    """The chart that maps the mean of these healthy scores, (n, 2) of LL and MD, to `HEALTHY_INDEX`."""
    likelihood, distance = scores.T
    healthy = np.tan(np.pi * (HEALTHY_INDEX - 0.5))
    alpha = healthy / (HALF_HEALTH_SIGMAS * max(likelihood.std(), LEAST_SPREAD))
    gamma = np.tan(np.pi / 2 * (1 - HEALTHY_INDEX)) / max(distance.mean(), LEAST_SPREAD)
    chart = Chart(alpha, healthy - alpha * likelihood.mean(), gamma)
    first, second, _ = chart.indices(scores).T
    chart = replace(chart, confidences=(confidence(first), confidence(second)))
    fused = chart.indices(scores)[:, 2]
    width = CHART_SIGMAS * max(fused.std(), LEAST_SPREAD)
    return replace(chart, lower=max(fused.mean() - width, 0.0), upper=min(fused.mean() + width, 1.0))
