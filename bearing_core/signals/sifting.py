"""Sifting with natural cubic-spline envelopes, for many EEMD trials side by side.

One sifting does not vectorise, but independent trials do: arrays are laid out [time][lane].
Lanes have their knots at different times, so time is cut into blocks in which no lane has more
than one maximum and one minimum. Each block then costs one row of each spline's tridiagonal
system (the Thomas algorithm), chosen by masks. Where blocks fall changes no lane's result.

With h a knot spacing, d a chord's slope and m a sixth of the second derivative, knot i gives
h[i-1]·m[i-1] + 2(h[i-1] + h[i])·m[i] + h[i]·m[i+1] = d[i] − d[i-1], which elimination turns into
m[i] = r − c·m[i+1].
"""

from typing import Any

import numpy as np
from numba import njit

from bearing_core.signals.lanes import LANES, Lanes, Mask, any_lane, filled, inlined, load, store, where

# A step smaller than this, on a signal of unit spread, is a plateau or float32 rounding: it turns nothing.
FLAT = np.float32(2e-6)
# The pivot of an end knot, so large that its m is zero.
NATURAL_END = np.float32(1e15)
ZERO, HALF, ONE, TWO, THREE = np.array([0, 0.5, 1, 2, 3], np.float32)
# A block's record in `knots` has four rows for each envelope: a knot's time (0 for none) and value, c and r.
UPPER, LOWER, RECORD = 0, 4, 8
# Trials are summed in fours, so that the sum does not depend on which lanes a segment lands in.
QUAD = 4

State = tuple[Any, ...]


def most_blocks(points: int) -> int:
    """Neighbours are never both maxima, so a block has two samples or more. The right end adds one."""
    return points // 2 + 2


@inlined
def _find_knots(mode: np.ndarray, knots: np.ndarray, starts: np.ndarray, longest: int) -> int:
    """Record the extrema of `mode` in blocks of at most `longest` samples, and return how many blocks."""
    end = len(mode) - 1
    here = load(mode, 1)
    trend, time, none = here - load(mode, 0), filled(here, 1), filled(here, 0)
    i, blocks = 1, 0
    while i < end:
        starts[blocks] = i
        peak_time = peak_value = trough_time = trough_value = none
        stop = min(i + longest, end)
        while True:
            ahead = load(mode, i + 1)
            step = ahead - here
            up, down, was_rising = step > FLAT, step < -FLAT, trend > ZERO
            peak, trough = was_rising & down, up & ~was_rising
            if any_lane((peak & (peak_time > ZERO)) | (trough & (trough_time > ZERO))):
                break
            peak_time, peak_value = where(peak, time, peak_time), where(peak, here, peak_value)
            trough_time, trough_value = where(trough, time, trough_time), where(trough, here, trough_value)
            trend, here, time = where(up | down, step, trend), ahead, time + ONE
            i += 1
            if i == stop:
                break
        row = RECORD * blocks
        store(knots, row + UPPER, peak_time)
        store(knots, row + UPPER + 1, peak_value)
        store(knots, row + LOWER, trough_time)
        store(knots, row + LOWER + 1, trough_value)
        blocks += 1
    starts[blocks] = end
    return blocks


@inlined
def _end_knot(knots: np.ndarray, rows: range, time: Lanes, edge: Lanes, side: Any) -> tuple[Lanes, Mask]:
    """An envelope's value at an end, and the lanes in which it has two knots or more.

    The two nearest knots in `rows` are extrapolated, but never to inside the signal (`side` is 1 for
    the upper envelope, −1 for the lower), and for one knot spacing at most: a long quiet end would
    fling the envelope away.
    """
    t1 = y1 = t2 = y2 = filled(edge, 0)
    for row in rows:
        t, y = load(knots, row), load(knots, row + 1)
        wants_first, wants_second = t1 < HALF, (t1 > HALF) & (t2 < HALF)
        t1, y1 = where(wants_first, t, t1), where(wants_first, y, y1)
        t2, y2 = where(wants_second, t, t2), where(wants_second, y, y2)
        if not any_lane(t2 < HALF):
            break
    has_two = t2 > HALF
    reach = (time - t1) / where(has_two, t1 - t2, filled(edge, 1))
    value = where(has_two, y1 + (y1 - y2) * where(reach < ONE, reach, filled(edge, 1)), y1)
    return where(side * value > side * edge, value, edge), has_two


@inlined
def _eliminate(newest: State, knots: np.ndarray, row: int) -> State:
    """Take in a block's knot. Its record becomes the knot before it, with that one's c and r."""
    t_old, y_old, pivot, carried = newest
    t, y = load(knots, row), load(knots, row + 1)
    found = t > t_old
    h = where(found, t - t_old, filled(t, 1))
    per_h = ONE / h
    # Only this division and two additions wait for the block before.
    hc = (h * h) / (TWO * h + pivot)
    c, d = hc * per_h, (y - y_old) * per_h
    r = (d - carried) * (c * per_h)
    store(knots, row, t_old)
    store(knots, row + 1, y_old)
    store(knots, row + 2, c)
    store(knots, row + 3, r)
    return (
        where(found, t, t_old),
        where(found, y, y_old),
        where(found, TWO * h - hc, pivot),
        where(found, d + h * r, carried),
    )


@inlined
def _substitute(knot: State, knots: np.ndarray, row: int) -> tuple[State, State]:
    """The knot before `knot` (t, y, m) where this block holds `knot`, and the cubic between the two."""
    t, y, m = knot
    t_left, y_left = load(knots, row), load(knots, row + 1)
    found = t > t_left
    m_left = load(knots, row + 3) - load(knots, row + 2) * m
    h = where(found, t - t_left, filled(t, 1))
    per_h = ONE / h
    cubic = (t, y, (y - y_left) * per_h + h * (TWO * m + m_left), THREE * m, (m - m_left) * per_h)
    return (t_left, y_left, where(found, m_left, m)), cubic


@inlined
def _envelope(piece: State, upcoming: State, time: Lanes) -> tuple[State, Lanes]:
    """Move on to the `upcoming` cubic in the lanes that have reached its knot, and evaluate."""
    early = time > upcoming[0]
    t, value = where(early, piece[0], upcoming[0]), where(early, piece[1], upcoming[1])
    linear, square = where(early, piece[2], upcoming[2]), where(early, piece[3], upcoming[3])
    cubic = where(early, piece[4], upcoming[4])
    u = time - t
    return (t, value, linear, square, cubic), value + u * (linear + u * (square + u * cubic))


@inlined
def sift(mode: np.ndarray, knots: np.ndarray, starts: np.ndarray, longest: int) -> Mask:
    """Subtract the envelopes' mean from `mode` in the lanes that have three extrema, and return those."""
    blocks = _find_knots(mode, knots, starts, longest)
    first, last = load(mode, 0), load(mode, len(mode) - 1)
    zero, end, closing = filled(first, 0), filled(first, len(mode) - 1), RECORD * blocks
    upper_start, two_peaks = _end_knot(knots, range(UPPER, closing, RECORD), zero, first, ONE)
    lower_start, two_troughs = _end_knot(knots, range(LOWER, closing, RECORD), zero, first, -ONE)
    oscillates = two_peaks | two_troughs
    if not any_lane(oscillates):
        return oscillates
    upper_end, _ = _end_knot(knots, range(closing - RECORD + UPPER, -1, -RECORD), end, last, ONE)
    lower_end, _ = _end_knot(knots, range(closing - RECORD + LOWER, -1, -RECORD), end, last, -ONE)
    store(knots, closing + UPPER, end)
    store(knots, closing + UPPER + 1, upper_end)
    store(knots, closing + LOWER, end)
    store(knots, closing + LOWER + 1, lower_end)

    upper = (zero, upper_start, filled(first, NATURAL_END), zero)
    lower = (zero, lower_start, filled(first, NATURAL_END), zero)
    for row in range(0, closing + 1, RECORD):
        upper = _eliminate(upper, knots, row + UPPER)
        lower = _eliminate(lower, knots, row + LOWER)

    weight, time = where(oscillates, filled(first, HALF), zero), end
    upper_knot, lower_knot = (end, upper_end, zero), (end, lower_end, zero)
    upper_piece = lower_piece = (zero, zero, zero, zero, zero)
    i, block = len(mode) - 1, blocks
    while block >= 0:
        upper_knot, next_upper = _substitute(upper_knot, knots, RECORD * block + UPPER)
        lower_knot, next_lower = _substitute(lower_knot, knots, RECORD * block + LOWER)
        start = starts[block]
        while True:
            upper_piece, above = _envelope(upper_piece, next_upper, time)
            lower_piece, below = _envelope(lower_piece, next_lower, time)
            store(mode, i, load(mode, i) - weight * (above + below))
            i, time = i - 1, time - ONE
            if i < start:
                break
        block -= 1
    store(mode, 0, first - weight * (upper_start + lower_start))
    return oscillates


@inlined
def extract_mode(
    residue: np.ndarray, mode: np.ndarray, knots: np.ndarray, starts: np.ndarray, imf: int, siftings: int
) -> None:
    """Move IMF number `imf` from `residue` into `mode`. It is zero in a lane that has run out of extrema."""
    for i in range(len(mode)):
        store(mode, i, load(residue, i))
    # Blocks of one length beat slightly longer ones whose ends the processor cannot predict.
    longest = 2 << min(imf, 16)
    zero = filled(load(mode, 0), 0)
    has_mode = zero > zero
    for _ in range(siftings):
        has_mode = has_mode | sift(mode, knots, starts, longest)
    for i in range(len(mode)):
        value = where(has_mode, load(mode, i), zero)
        store(mode, i, value)
        store(residue, i, load(residue, i) - value)


@njit(cache=True, nogil=True, error_model="numpy")
def sum_trials(
    segments: np.ndarray,
    noise: np.ndarray,
    siftings: int,
    residue: np.ndarray,
    mode: np.ndarray,
    knots: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add every trial's IMFs into `sums` (segments, imfs, points). `noise` is (points, trials).

    Lanes are filled across segments. Spare lanes repeat a trial, and are left out of the sum.
    This lives beside the sifting because Numba's cache only notices changes to this file.
    """
    points, trials = noise.shape
    quads_each = -(-trials // QUAD)
    quads = len(segments) * quads_each
    for start in range(0, quads, LANES // QUAD):
        for lane in range(0, LANES, QUAD):
            segment, quad = divmod(min(start + lane // QUAD, quads - 1), quads_each)
            for i in range(points):
                for k in range(QUAD):
                    residue[i, lane + k] = segments[segment, i] + noise[i, min(quad * QUAD + k, trials - 1)]
        for imf in range(sums.shape[1]):
            extract_mode(residue, mode, knots, starts, imf, siftings)
            for slot in range(min(LANES // QUAD, quads - start)):
                segment, quad = divmod(start + slot, quads_each)
                lane, total = slot * QUAD, sums[segment, imf]
                for spare in range(trials - quad * QUAD, QUAD):
                    for i in range(points):
                        mode[i, lane + spare] = 0
                for i in range(points):
                    total[i] += (mode[i, lane] + mode[i, lane + 1]) + (mode[i, lane + 2] + mode[i, lane + 3])
