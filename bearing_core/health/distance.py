"""The Mahalanobis distance by Gram-Schmidt, which needs no inverse and so bears collinear features."""

import numpy as np
from scipy import linalg

from bearing_core.signals.compiling import reordering_kernel

# A feature is redundant when the others explain it to within this share of its spread.
NULL_SPREAD = 1e-3


def gram_schmidt(baseline: np.ndarray) -> np.ndarray:
    """The matrix (directions, features) that takes an observation to its orthogonal parts uⱼ/sⱼ.

    `baseline` is (observations, features), standardised. Null directions are left out.
    """
    triangle, order = linalg.qr(baseline / np.sqrt(len(baseline)), mode="r", pivoting=True)
    rank = int(np.count_nonzero(np.abs(np.diag(triangle)) > NULL_SPREAD))
    directions = np.zeros((rank, baseline.shape[1]))
    directions[:, order[:rank]] = linalg.solve_triangular(triangle[:rank, :rank], np.eye(rank)).T
    return directions


def mahalanobis(observations: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """MD = (1/p)·Σ uⱼ²/sⱼ²: (observations, features) -> (observations,). Its mean over the baseline is 1."""
    distances = np.zeros(len(observations))
    _add_squares(np.ascontiguousarray(observations), directions, distances)
    return distances / len(directions)


# BLAS rounds a row differently as the batch grows, and a new snapshot must not change an old result.
@reordering_kernel
def _add_squares(observations: np.ndarray, directions: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(observations)):
        for j in range(len(directions)):
            part = 0.0
            for feature in range(directions.shape[1]):
                part += observations[row, feature] * directions[j, feature]
            out[row] += part * part
