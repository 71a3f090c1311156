"""Checking and shaping the batches of signals that the kernels take."""

import numpy as np

from bearing_core.domain.errors import InputError

# A last axis up to this long, after a far longer one, is more likely channels than time.
MOST_CHANNELS = 32


def standardise(signal: np.ndarray, *, min_points: int, max_points: int) -> tuple[np.ndarray, np.ndarray]:
    """(..., n) -> float32 rows (signals, n) of zero mean and unit spread, and each one's standard deviation.

    A constant signal becomes zeros, with a deviation of zero.
    """
    if signal.dtype.kind not in "fiub" or signal.ndim == 0:
        raise InputError("a signal must be an array of real numbers")
    points = signal.shape[-1]
    if signal.ndim > 1 and 0 < points <= MOST_CHANNELS and signal.shape[-2] > 4 * points:
        raise InputError(
            f"time is the last axis, so an array of shape {signal.shape} holds {signal.shape[-2]:,} signals of only "
            f"{points} points. For {points} channels pass np.swapaxes(signal, -1, -2), or signal.T; "
            "for signals that are really so short, pass signal[..., None, :]"
        )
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
