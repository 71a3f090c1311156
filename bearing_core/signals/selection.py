"""Choosing IMFs: by Kρ to denoise a segment, or by correlation alone."""

import numpy as np

KURTOSIS_WEIGHT = 0.6
KEPT_IMFS = 3


def _centred(signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The signal minus its mean, and the length of that, or 1 for a constant."""
    centred = signal - signal.mean(axis=-1, keepdims=True)
    length = np.sqrt(np.vecdot(centred, centred))
    return centred, np.where(length > 0, length, 1)


def correlations(imfs: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """Pearson's ρ of each IMF (..., k, n) with its segment (..., n); zero for a constant."""
    return _correlations(*_centred(imfs), segment)


def _correlations(centred: np.ndarray, lengths: np.ndarray, segment: np.ndarray) -> np.ndarray:
    whole, whole_length = _centred(segment[..., None, :])
    return np.vecdot(centred, whole) / lengths / whole_length


def k_rho(imfs: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """Kρ = 0.6·K + 0.4·ρ for each IMF, with the kurtosis K scaled to [0, 1] across them: (..., k)."""
    centred, lengths = _centred(imfs)
    rho = _correlations(centred, lengths, segment)
    centred *= 1 / lengths[..., None]
    squares = np.square(centred, out=centred)
    kurtosis = np.vecdot(squares, squares)  # over n, which the scaling cancels
    kurtosis -= kurtosis.min(axis=-1, keepdims=True)
    span = kurtosis.max(axis=-1, keepdims=True)
    scaled = kurtosis / np.where(span > 0, span, 1)
    return KURTOSIS_WEIGHT * scaled + (1 - KURTOSIS_WEIGHT) * rho


def keep_best(imfs: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The `count` IMFs with the highest scores, still in frequency order: (..., count, n)."""
    best = np.sort(np.argsort(-scores, axis=-1, kind="stable")[..., :count], axis=-1)
    return imfs[*np.indices(best.shape, sparse=True)[:-1], best]


def denoise(imfs: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """The sum of the three IMFs with the highest Kρ: (..., n)."""
    return keep_best(imfs, k_rho(imfs, segment), KEPT_IMFS).sum(axis=-2)
