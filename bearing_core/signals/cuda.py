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
from bearing_core.signals.ensemble import QUAD, STEPS_PER_UNIT
from bearing_core.signals.rates import lower_rate
from bearing_core.signals.sifting import RECORD, most_blocks, remove_mode

THREADS_PER_BLOCK = 64
# The rest is left for the trainings, and for other workers on the same card.
MEMORY_SHARE = 0.25


# On a GPU the lane functions are compiled as they are written, for one lane.
for _function in (lanes.load, lanes.store, lanes.prefetch, lanes.where, lanes.any_lane, lanes.filled):
    register_jitable(target="cuda", forceinline=True)(_function)


@cuda.jit
def _add_noise(segments: Any, noise: Any, residue: Any) -> None:
    thread, trials = cuda.grid(1), residue.shape[1] // len(segments)
    if thread < residue.shape[1]:
        trial = thread % trials
        for i in range(segments.shape[1]):
            residue[i, thread] = segments[thread // trials, i] + noise[trial // QUAD, i, trial % QUAD]


@cuda.jit
def _remove_modes(
    residue: Any, mode: Any, knots: Any, starts: Any, before: int, points: int, longest: int, siftings: int
) -> None:
    thread = cuda.grid(1)
    if thread < residue.shape[1]:
        if points < before:
            lower_rate(residue[:before, thread], points)
        own = residue[: points + 1, thread], mode[:points, thread], knots[:, thread], starts[:, thread]
        remove_mode(own[0], own[1], own[2], own[3], longest, siftings)


@cuda.jit
def _sum_trials(residue: Any, points: int, sums: Any, stage: int) -> None:
    """One thread for each segment and sample."""
    thread, trials = cuda.grid(1), residue.shape[1] // len(sums)
    if thread < len(sums) * points:
        segment, i = thread // points, thread % points
        total = np.int64(0)
        for trial in range(trials):
            total += np.int64(STEPS_PER_UNIT * residue[i, segment * trials + trial])
        sums[segment, stage, i] = total


def require_gpu() -> None:
    if not cuda.is_available():
        raise InputError("eemd.device=cuda needs an NVIDIA GPU, its driver and the `gpu` extra of bearing-flows")


def sum_residues_on_gpu(
    segments: np.ndarray, noise: np.ndarray, trials: int, stages: np.ndarray, siftings: int
) -> np.ndarray:
    """As `sum_residues`, with the segments in batches that fit the card."""
    require_gpu()
    points, imfs = segments.shape[1], len(stages)
    blocks = most_blocks(points)
    bytes_each = 4 * (trials * (2 * points + (RECORD + 1) * blocks) + (2 * imfs + 1) * points)
    at_once = max(1, int(min(MEMORY_SHARE * _free_bytes() / bytes_each, len(segments))))
    bank, sums = cuda.to_device(noise), np.empty((len(segments), imfs, points + 1), np.int64)
    for start in range(0, len(segments), at_once):
        batch = segments[start : start + at_once]
        threads = len(batch) * trials
        residue, mode, knots = (
            cuda.device_array((rows, threads), np.float32) for rows in (points + 1, points, RECORD * blocks)
        )
        starts = cuda.device_array((blocks, threads), np.int32)
        summed = cuda.device_array((len(batch), imfs, points + 1), np.int64)
        _add_noise[_launch(threads)](cuda.to_device(batch), bank, residue)
        before = points
        for stage, (kept, longest) in enumerate(stages.tolist()):
            _remove_modes[_launch(threads)](residue, mode, knots, starts, before, kept, longest, siftings)
            _sum_trials[_launch(len(batch) * (kept + 1))](residue, kept + 1, summed, stage)
            before = kept
        sums[start : start + at_once] = summed.copy_to_host()
    return sums


def _free_bytes() -> float:
    return cuda.current_context().get_memory_info().free


def _launch(threads: int) -> tuple[int, int]:
    return math.ceil(threads / THREADS_PER_BLOCK), THREADS_PER_BLOCK
