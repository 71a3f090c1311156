"""The Fisher score: how well one feature alone separates classes."""

import numpy as np


def fisher_scores(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """F = Σ nₖ·(μₖ − μ)² / Σ nₖ·σₖ² over the classes k: (samples, features), (samples,) -> (features,).

    The score does not depend on a feature's scale or offset. A constant feature scores 0, and one that is
    constant within each class scores 1e9, not infinity.
    """
    values = np.asarray(values, float)
    values = values - values[0]  # exactly 0 where constant
    groups = [values[labels == label] for label in np.unique(labels)]
    mean = values.mean(axis=0)
    between = np.sum([len(group) * (group.mean(axis=0) - mean) ** 2 for group in groups], axis=0)
    within = np.sum([len(group) * group.var(axis=0) for group in groups], axis=0)
    return between / np.maximum(within, np.maximum(between * 1e-9, np.finfo(float).tiny))
