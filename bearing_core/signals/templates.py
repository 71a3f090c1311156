"""Comparing templates of any length."""

import numpy as np

from bearing_core.signals.compiling import kernel


def compare_templates(signals: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(signals, n) in units of r: each template's matches at `length` and at one more, and the summed similarity."""
    short, long = np.zeros((2, *signals.shape))
    similarity = np.zeros((len(signals), 2))
    _compare(signals, length, short, long, similarity)
    return short, long, similarity


@kernel
def _compare(signals: np.ndarray, length: int, short: np.ndarray, long: np.ndarray, similarity: np.ndarray) -> None:
    points = signals.shape[1]
    for row, x in enumerate(signals):
        for i in range(points - length):
            for j in range(i + 1, points - length + 1):
                total, low, high = 0.0, np.inf, -np.inf
                for k in range(min(length + 1, points - j)):
                    gap = x[j + k] - x[i + k]
                    total, low, high = total + gap, min(low, gap), max(high, gap)
                    if k < length - 1:
                        continue
                    matches = short if k < length else long
                    if max(high, -low) < 1:
                        matches[row, i] += 1
                        matches[row, j] += 1
                    if j < points - length:
                        distance = max(high - total / (k + 1), total / (k + 1) - low)
                        similarity[row, k + 1 - length] += np.exp(-min(distance * distance, 700))
