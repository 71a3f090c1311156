"""EEMD's trials on the CPU: dealt to lanes and threads, summed, and brought back to the full rate."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from bearing_core.signals.compiling import kernel, part
from bearing_core.signals.lanes import LANES, align_stack, aligned_rows, load, prefetch, whole_quad_sum
from bearing_core.signals.rates import cubic_weights, lower_rate
from bearing_core.signals.sifting import RECORD, most_blocks, remove_mode

# Trials take lanes in fours, and each four's sum is added as a whole number of steps. Such sums are exact,
# so the result depends neither on the lanes that a segment lands in nor on the threads.
QUAD = 4
STEPS_PER_UNIT = np.float32(2**30)
QUADS_AT_ONCE = LANES // QUAD
CACHED_ROWS = 256


def sum_residues(
    segments: np.ndarray, noise: np.ndarray, trials: int, stages: np.ndarray, siftings: int, workers: int
) -> np.ndarray:
    """The trials' residues after each IMF, summed: (segments, imfs, points + 1).

    `noise` is (quads, points, QUAD). A residue fills only as many points as its stage has, and the next value
    is zero where no trial had that IMF.
    """
    (quads_each, points, _), blocks = noise.shape, most_blocks(segments.shape[1])
    quads = len(segments) * quads_each
    rounds = -(-quads // QUADS_AT_ONCE)
    shares = max(1, min(workers, rounds))
    bounds = [min(rounds * share // shares * QUADS_AT_ONCE, quads) for share in range(shares + 1)]
    sums = np.zeros((len(segments), len(stages), points + 1), np.int64)

    def sum_share(bound: tuple[int, int]) -> tuple[int, np.ndarray]:
        first, stop = bound[0] // quads_each, -(-bound[1] // quads_each)
        own = sums if bound[0] == 0 else np.zeros(sums[first:stop].shape, np.int64)
        scratch = *map(aligned_rows, (points + 1, points, RECORD * blocks)), np.empty(blocks, np.int32)
        start, end = (quad - first * quads_each for quad in bound)
        _sum_quads(segments[first:stop], noise, trials, start, end, stages, siftings, *scratch, own)
        return first, own

    own_bound, *other_bounds = pairwise(bounds)
    with ThreadPoolExecutor(shares) as pool:
        others = pool.map(sum_share, other_bounds)
        sum_share(own_bound)
        for first, own in others:
            sums[first : first + len(own)] += own
    return sums


@kernel
def _sum_quads(
    segments: np.ndarray,
    noise: np.ndarray,
    trials: int,
    start: int,
    stop: int,
    stages: np.ndarray,
    siftings: int,
    residue: np.ndarray,
    mode: np.ndarray,
    knots: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the quads from `start` to `stop`, counted across segments. Spare lanes are left out of the sum."""
    align_stack()  # type: ignore[call-arg]
    for first in range(start, stop, QUADS_AT_ONCE):
        numbers = np.minimum(np.arange(first, first + QUADS_AT_ONCE), stop - 1)
        owners, quads = numbers // len(noise), numbers % len(noise)
        counted = np.zeros((QUADS_AT_ONCE, LANES), np.float32)
        for lane in range(min(LANES, QUAD * (stop - first))):
            is_trial = QUAD * quads[lane // QUAD] + lane % QUAD < trials
            counted[owners[lane // QUAD] - owners[0], lane] = STEPS_PER_UNIT * is_trial
        points = len(mode)
        _add_noise(segments, noise, owners, quads, residue[:points])
        for imf in range(len(stages)):
            if stages[imf, 0] < points:
                lower_rate(residue[:points], stages[imf, 0])
                points = stages[imf, 0]
            remove_mode(residue[: points + 1], mode[:points], knots, starts, stages[imf, 1], siftings)
            _add_lanes(residue[: points + 1], counted, owners, sums, imf)


@part
def _add_noise(
    segments: np.ndarray, noise: np.ndarray, owners: np.ndarray, quads: np.ndarray, residue: np.ndarray
) -> None:
    for start in range(0, len(residue), CACHED_ROWS):
        rows = residue[start : start + CACHED_ROWS]
        for slot in range(QUADS_AT_ONCE):
            signal, added = segments[owners[slot], start:], noise[quads[slot], start:]
            for i in range(len(rows)):
                prefetch(rows, i)
                value, lane = signal[i], QUAD * slot
                # Read before any is written, the four go as one vector.
                a, b, c, d = value + added[i, 0], value + added[i, 1], value + added[i, 2], value + added[i, 3]
                rows[i, lane], rows[i, lane + 1], rows[i, lane + 2], rows[i, lane + 3] = a, b, c, d


@part
def _add_lanes(residue: np.ndarray, counted: np.ndarray, owners: np.ndarray, sums: np.ndarray, stage: int) -> None:
    """`counted` has a row of weights for each segment from the first owner on."""
    for owner in range(owners[0], owners[-1] + 1):
        total, weights = sums[owner, stage], load(counted, owner - owners[0])
        for i in range(len(residue)):
            prefetch(residue, i)
            total[i] += whole_quad_sum(weights * load(residue, i))


@kernel
def difference_residues(
    segments: np.ndarray, sums: np.ndarray, trials: int, stages: np.ndarray, spread: np.ndarray, imfs: np.ndarray
) -> None:
    """Fill `imfs` (segments, imfs or more, points): each is one mean residue less the next, at the full rate.

    So what a lower rate drops stays in the next IMF, and not in the last residue.
    """
    points, per_step = imfs.shape[2], 1 / (trials * float(STEPS_PER_UNIT))
    for segment in range(len(sums)):
        before = segments[segment].astype(np.float64)
        for imf in range(len(stages)):
            residue, kept, out = sums[segment, imf], stages[imf, 0], imfs[segment, imf]
            if residue[kept] == 0:
                out[:] = 0
                continue
            step = (kept - 1) / (points - 1)
            for i in range(points):
                if kept == points:
                    after = float(residue[i])
                else:
                    at, w0, w1, w2, w3 = cubic_weights(i * step, kept)
                    after = w0 * residue[at] + w1 * residue[at + 1] + w2 * residue[at + 2] + w3 * residue[at + 3]
                out[i], before[i] = (before[i] - after * per_step) * spread[segment], after * per_step
