"""Choosing IMFs: by Kρ to denoise a segment, or by correlation alone."""

import numpy as np

KURTOSIS_WEIGHT = 0.6
KEPT_IMFS = 3


def _unit_length(signal: np.ndarray) -> np.ndarray:
    centred = signal - signal.mean(axis=-1, keepdims=True)
    length = np.sqrt(np.vecdot(centred, centred))[..., None]
    return centred / np.where(length > 0, length, 1)


def correlations(imfs: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """Pearson's ρ of each IMF (..., k, n) with its segment (..., n); zero for a constant."""
    return np.vecdot(_unit_length(imfs), _unit_length(segment)[..., None, :])


def k_rho(imfs: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """Kρ = 0.6·K + 0.4·ρ for each IMF, with the kurtosis K scaled to [0, 1] across them: (..., k)."""
    squares = _unit_length(imfs) ** 2
    kurtosis = np.vecdot(squares, squares)  # over n, which the scaling cancels
    kurtosis -= kurtosis.min(axis=-1, keepdims=True)
    span = kurtosis.max(axis=-1, keepdims=True)
    scaled = kurtosis / np.where(span > 0, span, 1)
    return KURTOSIS_WEIGHT * scaled + (1 - KURTOSIS_WEIGHT) * correlations(imfs, segment)


def keep_best(imfs: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The `count` IMFs with the highest scores, still in frequency order: (..., count, n)."""
    best = np.sort(np.argsort(-scores, axis=-1, kind="stable")[..., :count], axis=-1)
    return np.take_along_axis(imfs, best[..., None], axis=-2)


def denoise(imfs: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """The sum of the three IMFs with the highest Kρ: (..., n)."""
    return keep_best(imfs, k_rho(imfs, segment), KEPT_IMFS).sum(axis=-2)
