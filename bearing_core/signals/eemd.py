"""Ensemble empirical mode decomposition (Wu and Huang, 2009)."""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bearing_core.domain.errors import InputError
from bearing_core.signals.batches import standardise
from bearing_core.signals.compiling import kernel
from bearing_core.signals.ensemble import QUAD, difference_residues, sum_residues
from bearing_core.signals.rates import LEAST_NOISE, MOST_SIFTINGS, plan_stages

# Scratch memory is 200 to 500 bytes a point and worker, and the noise 4 bytes a point and trial.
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
    workers: int = 1,
    full_rate: bool = False,
) -> np.ndarray:
    """Decompose signals into intrinsic mode functions: (..., n) -> (..., imfs + 1, n), float64.

    The rows are the IMFs, fastest first, and then the residue; they sum to the signal. An IMF that the
    signal has too few extrema for is zero. Each of `trials` adds white noise of `noise` times the
    signal's standard deviation, in ± pairs (an odd trial out adds none), and sifts each IMF `siftings`
    times. A signal's result depends on `seed`, but not on its scale, the rest of the batch or `workers`,
    the number of threads that share the trials.

    From the fourth on, each IMF is sifted at half the rate of the one before, unless `full_rate` is set,
    `noise` is under 0.05 or `siftings` is over 12.

    >>> eemd(np.sin(np.arange(1000) / 3), imfs=4).shape
    (5, 1000)
    """
    for name, count, least in (
        ("trials", trials, 1),
        ("imfs", imfs, 1),
        ("siftings", siftings, 1),
        ("seed", seed, 0),
        ("workers", workers, 1),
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
    rows = np.empty((len(segments), imfs + 1, points))
    if engine == "pyemd":
        from bearing_core.signals.reference import pyemd_modes

        modes = pyemd_modes(segments, trials=trials, noise=noise, imfs=imfs, siftings=siftings, seed=seed)
        rows[:, :-1] = modes * spread[:, None, None]
    else:
        halve = not full_rate and trials > 1 and noise >= LEAST_NOISE and siftings <= MOST_SIFTINGS
        stages, bank = plan_stages(points, imfs, halve=halve), _noise_bank(points, trials, float(noise), seed)
        # `auto` stays on the CPU until the CUDA kernel has been checked on real hardware.
        if device == "cuda":
            from bearing_core.signals.cuda import sum_residues_on_gpu

            sums = sum_residues_on_gpu(segments, bank, int(trials), stages, int(siftings))
        else:
            sums = sum_residues(segments, bank, int(trials), stages, int(siftings), int(workers))
        difference_residues(segments, sums, int(trials), stages, spread, rows)
    rows[:, -1] = signal.reshape(-1, points) - rows[:, :-1].sum(axis=1)
    return rows.reshape(*signal.shape[:-1], imfs + 1, points)


@lru_cache(maxsize=2)
def _noise_bank(points: int, trials: int, noise: float, seed: int) -> np.ndarray:
    """(quads, points, QUAD): the same noise serves every segment of one length."""
    drawn = np.random.default_rng(seed).standard_normal((points, trials // 2), np.float32)
    drawn *= noise
    bank = np.zeros((-(-trials // QUAD), points, QUAD), np.float32)
    # Lanes past the last trial repeat the first: one with no noise would have few extrema, and slow the rest.
    bank[-1, :, (trials - 1) % QUAD + 1 :] = drawn[:, :1] if trials > 1 else 0
    _pair_up(drawn, bank)
    return bank


@kernel
def _pair_up(drawn: np.ndarray, bank: np.ndarray) -> None:
    for i in range(len(drawn)):
        for pair in range(drawn.shape[1]):
            quad, lane = divmod(2 * pair, QUAD)
            bank[quad, i, lane], bank[quad, i, lane + 1] = drawn[i, pair], -drawn[i, pair]
