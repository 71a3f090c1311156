"""Ensemble empirical mode decomposition (Wu and Huang, 2009)."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bearing_core.domain.errors import InputError
from bearing_core.signals.batches import standardise
from bearing_core.signals.lanes import aligned_rows
from bearing_core.signals.sifting import RECORD, most_blocks, sum_trials

# Scratch memory is about 400 bytes a point, and the noise 4 bytes a point and trial.
MAX_POINTS = 2**21
MAX_NOISE_VALUES = 2**29


def eemd(
    signal: ArrayLike,
    *,
    trials: int = 100,
    noise: float = 0.3,
    imfs: int = 9,
    siftings: int = 10,
    seed: int = 0,
    engine: Literal["native", "pyemd"] = "native",
    device: Literal["auto", "cpu", "cuda"] = "auto",
) -> np.ndarray:
    """Decompose signals into intrinsic mode functions: (..., n) -> (..., imfs + 1, n), float64.

    The rows are the IMFs, fastest first, and then the residue; they sum to the signal. An IMF that the
    signal has too few extrema for is zero. Each of `trials` adds white noise of `noise` times the
    signal's standard deviation, in ± pairs (an odd trial out adds none), and sifts each IMF `siftings`
    times. A signal's result depends on `seed`, but not on its scale or on the rest of the batch.
    """
    for name, count, least in (
        ("trials", trials, 1),
        ("imfs", imfs, 1),
        ("siftings", siftings, 1),
        ("seed", seed, 0),
    ):
        if not isinstance(count, int | np.integer) or count < least:
            raise InputError(f"{name} must be a whole number from {least} up, not {count!r}")
    if not 0 <= noise <= 100:
        raise InputError(f"noise must be between 0 and 100, not {noise!r}")
    if engine not in ("native", "pyemd") or device not in ("auto", "cpu", "cuda"):
        raise InputError("engine must be native or pyemd, and device auto, cpu or cuda")
    signal = np.asarray(signal)
    segments, spread = standardise(signal, min_points=4, max_points=min(MAX_POINTS, MAX_NOISE_VALUES // trials))
    points = segments.shape[1]
    if engine == "pyemd":
        from bearing_core.signals.reference import pyemd_modes

        modes = pyemd_modes(segments, trials=trials, noise=noise, imfs=imfs, siftings=siftings, seed=seed)
    else:
        # `auto` stays on the CPU until the CUDA kernel has been checked on real hardware.
        if device == "cuda":
            from bearing_core.signals.cuda import sum_trials_on_gpu as summed
        else:
            summed = _sum_trials_on_cpu
        modes = summed(segments, _noise_bank(points, trials, float(noise), seed), imfs, int(siftings))
        spread = spread / trials
    rows = np.empty((len(segments), imfs + 1, points))
    np.multiply(modes, spread[:, None, None], out=rows[:, :-1])
    rows[:, -1] = signal.reshape(-1, points) - rows[:, :-1].sum(axis=1)
    return rows.reshape(*signal.shape[:-1], imfs + 1, points)


def _sum_trials_on_cpu(segments: np.ndarray, noise: np.ndarray, imfs: int, siftings: int) -> np.ndarray:
    points = segments.shape[1]
    sums = np.zeros((len(segments), imfs, points), np.float32)
    scratch = aligned_rows(points), aligned_rows(points), aligned_rows(RECORD * most_blocks(points))
    sum_trials(segments, noise, siftings, *scratch, np.empty(most_blocks(points), np.int32), sums)
    return sums


@lru_cache(maxsize=2)
def _noise_bank(points: int, trials: int, noise: float, seed: int) -> np.ndarray:
    """(points, trials): the same noise serves every segment of one length."""
    drawn = noise * np.random.default_rng(seed).standard_normal((points, trials // 2), np.float32)
    bank = np.zeros((points, trials), np.float32)
    bank[:, 0 : trials - 1 : 2], bank[:, 1::2] = drawn, -drawn
    return bank
