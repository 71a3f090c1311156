"""The few-parameter model: a logistic curve of the life fraction."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

RIDGE = 0.1
NEWTON_STEPS = 12


@dataclass(frozen=True)
class Curve:
    """logit(fraction left) = intercept + slopes · the leading inputs."""

    intercept: float
    slopes: tuple[float, ...]

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        """(n, inputs) -> (n,)."""
        return self.intercept + inputs[:, : len(self.slopes)] @ np.array(self.slopes)


def fit_curve(inputs: np.ndarray, fractions: np.ndarray) -> Curve:
    """Minimise the cross-entropy with the true fractions. (lives, rows, inputs), (lives, rows).

    Each life counts as one observation against a slight ridge on the standardised slopes.
    """
    lives, rows, width = inputs.shape
    flat = inputs.reshape(-1, width)
    centre, spread = flat.mean(axis=0), np.maximum(flat.std(axis=0), 0.1)
    design = np.column_stack([np.ones(lives * rows), (flat - centre) / spread])
    penalty = RIDGE * rows * np.eye(width + 1)
    weights = np.zeros(width + 1)
    for _ in range(NEWTON_STEPS):
        fitted = expit(design @ weights)
        gradient = design.T @ (fitted - fractions.ravel()) + penalty @ weights
        weights -= np.linalg.solve((design.T * fitted * (1 - fitted)) @ design + penalty, gradient)
    slopes = weights[1:] / spread
    return Curve(float(weights[0] - centre @ slopes), tuple(slopes.tolist()))
