"""The few-parameter model: a logistic curve of the life fraction."""

from dataclasses import dataclass

import numpy as np

RIDGE = 0.1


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
    from sklearn.linear_model import LogisticRegression

    lives, rows, width = inputs.shape
    flat = inputs.reshape(-1, width)
    centre, spread = flat.mean(axis=0), np.maximum(flat.std(axis=0), 0.1)
    design = np.column_stack([np.ones(lives * rows), (flat - centre) / spread])
    # A fraction p is one success of weight p, and one failure of weight 1 − p.
    regression = LogisticRegression(C=1 / (RIDGE * rows), fit_intercept=False, solver="newton-cholesky", tol=1e-9)
    outcomes, shares = np.repeat([1, 0], len(design)), np.append(fractions, 1 - fractions)
    weights = regression.fit(np.vstack([design, design]), outcomes, sample_weight=shares).coef_[0]
    slopes = weights[1:] / spread
    return Curve(float(weights[0] - centre @ slopes), tuple(slopes.tolist()))
