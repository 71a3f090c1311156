"""Checking and shaping the batches of signals that the kernels take."""

import numpy as np

from bearing_core.domain.errors import InputError


def standardise(signal: np.ndarray, *, min_points: int, max_points: int) -> tuple[np.ndarray, np.ndarray]:
    """(..., n) -> float32 rows (signals, n) of zero mean and unit spread, and each one's standard deviation.

    A constant signal becomes zeros, with a deviation of zero.
    """
    if signal.dtype.kind not in "fiub" or signal.ndim == 0:
        raise InputError("a signal must be an array of real numbers")
    points = signal.shape[-1]
    if not min_points <= points <= max_points:
        raise InputError(f"a signal must have {min_points} to {max_points:,} points on its last axis, not {points:,}")
    rows = np.array(signal, np.float64, order="C").reshape(-1, points)
    peak = np.abs(rows).max(axis=1, keepdims=True)
    if not np.isfinite(peak).all():
        raise InputError("a signal must be finite, but this one has NaN or infinity")
    # Dividing by the peak first keeps the squares in range, and makes a constant's mean exact.
    rows /= np.where(peak > 0, peak, 1)
    rows -= rows.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.square(rows).mean(axis=1, keepdims=True))
    rows /= np.where(spread > 0, spread, 1)
    return rows.astype(np.float32), (peak * spread)[:, 0]


def cut_segments(signal: np.ndarray, *, points: int, hop: int) -> np.ndarray:
    """(n,) -> a view (segments, points). A signal shorter than a segment is one segment."""
    return np.lib.stride_tricks.sliding_window_view(signal, min(points, len(signal)))[::hop]
