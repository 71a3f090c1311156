"""EEMD on a CUDA GPU: the CPU's sifting source, with one thread for each trial.

Arrays are laid out [time][thread], and a thread sees its own column as a single lane.
"""

import math
from typing import Any

import numpy as np
from numba import cuda
from numba.extending import register_jitable

from bearing_core.domain.errors import InputError
from bearing_core.signals import lanes
from bearing_core.signals.sifting import RECORD, extract_mode, most_blocks

THREADS_PER_BLOCK = 64
# The rest is left for the trainings, and for other workers on the same card.
MEMORY_SHARE = 0.25


# On a GPU the lane functions are compiled as they are written, for one lane.
for _function in (lanes.load, lanes.store, lanes.where, lanes.any_lane, lanes.filled):
    register_jitable(target="cuda", forceinline=True)(_function)


@cuda.jit
def _add_noise(segments: Any, noise: Any, residue: Any) -> None:
    thread, trials = cuda.grid(1), noise.shape[1]
    if thread < residue.shape[1]:
        for i in range(len(residue)):
            residue[i, thread] = segments[thread // trials, i] + noise[i, thread % trials]


@cuda.jit
def _extract_modes(residue: Any, mode: Any, knots: Any, starts: Any, imf: int, siftings: int) -> None:
    thread = cuda.grid(1)
    if thread < residue.shape[1]:
        extract_mode(residue[:, thread], mode[:, thread], knots[:, thread], starts[:, thread], imf, siftings)


@cuda.jit
def _sum_modes(mode: Any, sums: Any, imf: int) -> None:
    """One thread for each segment and sample. The sum is in trial order, so it is repeatable."""
    segments, _, points = sums.shape
    thread, trials = cuda.grid(1), mode.shape[1] // segments
    if thread < segments * points:
        segment, i = thread // points, thread % points
        total = np.float32(0)
        for trial in range(trials):
            total += mode[i, segment * trials + trial]
        sums[segment, imf, i] = total


def require_gpu() -> None:
    if not cuda.is_available():
        raise InputError("eemd.device=cuda needs an NVIDIA GPU, its driver and the `gpu` extra of bearing-flows")


def sum_trials_on_gpu(segments: np.ndarray, noise: np.ndarray, imfs: int, siftings: int) -> np.ndarray:
    """Every trial's IMFs, summed: (segments, imfs, points). Segments go in batches that fit the card."""
    require_gpu()
    points, trials = noise.shape
    blocks = most_blocks(points)
    bytes_each = 4 * (trials * (2 * points + (RECORD + 1) * blocks) + (imfs + 1) * points)
    at_once = max(1, int(min(MEMORY_SHARE * _free_bytes() / bytes_each, len(segments))))
    bank, sums = cuda.to_device(noise), np.empty((len(segments), imfs, points), np.float32)
    for start in range(0, len(segments), at_once):
        batch = segments[start : start + at_once]
        threads = len(batch) * trials
        residue, mode, knots = (
            cuda.device_array((rows, threads), np.float32) for rows in (points, points, RECORD * blocks)
        )
        starts = cuda.device_array((blocks, threads), np.int32)
        summed = cuda.device_array((len(batch), imfs, points), np.float32)
        _add_noise[_launch(threads)](cuda.to_device(batch), bank, residue)
        for imf in range(imfs):
            _extract_modes[_launch(threads)](residue, mode, knots, starts, imf, siftings)
            _sum_modes[_launch(len(batch) * points)](mode, summed, imf)
        sums[start : start + at_once] = summed.copy_to_host()
    return sums


def _free_bytes() -> float:
    return cuda.current_context().get_memory_info().free


def _launch(threads: int) -> tuple[int, int]:
    return math.ceil(threads / THREADS_PER_BLOCK), THREADS_PER_BLOCK
