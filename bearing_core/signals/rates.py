"""Sifting slow IMFs at a lower rate. Every rate's grid holds both ends of the signal."""

from typing import Any

import numpy as np

from bearing_core.signals.lanes import inlined, load, prefetch, store

FULL_RATE_IMFS = 3
FEWEST_POINTS = 128
# Noise makes each residue an octave slower than the last. Without it, or with more siftings, that is not so.
LEAST_NOISE, MOST_SIFTINGS = 0.05, 12


def plan_stages(points: int, imfs: int, *, halve: bool) -> np.ndarray:
    """For each IMF, the points that it is sifted on and the most samples in a block: (imfs, 2)."""
    stages, octave = [], 0
    for imf in range(imfs):
        if halve and imf >= FULL_RATE_IMFS and points // 2 >= FEWEST_POINTS:
            points, octave = points // 2 + 1, octave - 1
        # Blocks of one length beat slightly longer ones whose ends the processor cannot predict.
        stages.append((points, 2 << min(octave, 16)))
        octave += 1
    return np.array(stages, np.int64)


@inlined
def cubic_weights(position: float, points: int) -> tuple[int, Any, Any, Any, Any]:
    """The first of the four samples around `position`, and their weights in Lagrange's cubic."""
    first = min(max(int(position) - 1, 0), points - 4)
    u = position - first
    a, b, c = u - 1, u - 2, u - 3
    return first, a * b * c * (-1 / 6), u * b * c * 0.5, u * a * c * -0.5, u * a * b * (1 / 6)


@inlined
def lower_rate(residue: np.ndarray, points: int) -> None:
    """Resample `residue` into its own first `points` rows, which are about half of it."""
    step = (len(residue) - 1) / (points - 1)
    for i in range(1, points):
        at, w0, w1, w2, w3 = cubic_weights(i * step, len(residue))
        prefetch(residue, at)
        prefetch(residue, at + 1)
        early = np.float32(w0) * load(residue, at) + np.float32(w1) * load(residue, at + 1)
        store(residue, i, early + np.float32(w2) * load(residue, at + 2) + np.float32(w3) * load(residue, at + 3))
