"""Sifting with natural cubic-spline envelopes, for many EEMD trials side by side.

One sifting does not vectorise, but independent trials do: arrays are laid out [time][lane].
Lanes have their knots at different times, so time is cut into blocks in which no lane has more
than one maximum and one minimum. Each block then costs one row of each spline's tridiagonal
system (the Thomas algorithm), chosen by masks. Where blocks fall changes no lane's result.

With h a knot spacing, d a chord's slope and m a sixth of the second derivative, knot i gives
h[i-1]·m[i-1] + 2(h[i-1] + h[i])·m[i] + h[i]·m[i+1] = d[i] − d[i-1], which elimination turns into
m[i] = r − c·m[i+1]. As c is about 0.27, a knot soon forgets those ahead of it, so a long signal is
solved a window at a time, within the processor's cache, to the same result.
"""

from typing import Any

import numpy as np

from bearing_core.signals.lanes import Lanes, Mask, any_lane, filled, inlined, load, prefetch, store, where

# A step smaller than this, on a signal of unit spread, is a plateau or float32 rounding: it turns nothing.
FLAT = np.float32(2e-6)
# The pivot of an end knot, so large that its m is zero.
NATURAL_END = np.float32(1e15)
ZERO, HALF, ONE, TWO, THREE = np.array([0, 0.5, 1, 2, 3], np.float32)
# A block's record in `knots` has four rows for each envelope: a knot's time (0 for none) and value, c and r.
UPPER, LOWER, RECORD = 0, 4, 8
WINDOW_BLOCKS = 1024
# A wrong m this many knots ahead shrinks to some 1e-23 of itself, far under float32's rounding.
KNOTS_AHEAD = 40

State = tuple[Any, ...]


def most_blocks(points: int) -> int:
    """Neighbours are never both maxima, so a block has two samples or more. The right end adds two."""
    return points // 2 + 3


@inlined
def _begin_scan(mode: np.ndarray) -> State:
    """The sample reached, the last step that was not flat, and the sample's value and time."""
    here = load(mode, 1)
    return 1, here - load(mode, 0), here, filled(here, 1)


@inlined
def _scan_block(mode: np.ndarray, scan: State, longest: int) -> tuple[State, State, State]:
    """Advance by a block of at most `longest` samples, and give its peak and trough: (time or 0, value)."""
    i, trend, here, time = scan
    peak_time = peak_value = trough_time = trough_value = filled(here, 0)
    stop = min(i + longest, len(mode) - 1)
    while True:
        prefetch(mode, i)
        ahead = load(mode, i + 1)
        step = ahead - here
        up, down, was_rising = step > FLAT, step < -FLAT, trend > ZERO
        peak, trough = was_rising & down, up & ~was_rising
        if longest > 2 and any_lane((peak & (peak_time > ZERO)) | (trough & (trough_time > ZERO))):
            break
        peak_time, peak_value = where(peak, time, peak_time), where(peak, here, peak_value)
        trough_time, trough_value = where(trough, time, trough_time), where(trough, here, trough_value)
        trend, here, time = where(up | down, step, trend), ahead, time + ONE
        i += 1
        if i == stop:
            break
    return (i, trend, here, time), (peak_time, peak_value), (trough_time, trough_value)


@inlined
def _first_two(nearest: State, knot: State) -> State:
    """The first two distinct knots met, (t1, y1, t2, y2), once `knot` has been met too."""
    t1, y1, t2, y2 = nearest
    t, y = knot
    is_first, is_second = t1 < HALF, (t1 > HALF) & (t2 < HALF) & ((t > t1) | (t < t1))
    return where(is_first, t, t1), where(is_first, y, y1), where(is_second, t, t2), where(is_second, y, y2)


@inlined
def _extrapolate(nearest: State, time: Lanes, edge: Lanes, side: Any) -> Lanes:
    """An envelope's value at an end.

    The two nearest knots are extrapolated, but never to inside the signal (`side` is 1 for the upper
    envelope, −1 for the lower), and for one knot spacing at most: a long quiet end would fling the
    envelope away.
    """
    t1, y1, t2, y2 = nearest
    has_two = t2 > HALF
    reach = (time - t1) / where(has_two, t1 - t2, filled(edge, 1))
    value = where(has_two, y1 + (y1 - y2) * where(reach < ONE, reach, filled(edge, 1)), y1)
    return where(side * value > side * edge, value, edge)


@inlined
def _left_end(mode: np.ndarray, longest: int) -> tuple[Lanes, Lanes, Mask]:
    """Both envelopes at the first sample, and the lanes that have three extrema."""
    first, scan = load(mode, 0), _begin_scan(mode)
    zero = filled(first, 0)
    peaks = troughs = (zero, zero, zero, zero)
    while scan[0] < len(mode) - 1 and any_lane((peaks[2] < HALF) | (troughs[2] < HALF)):
        scan, peak, trough = _scan_block(mode, scan, longest)
        peaks, troughs = _first_two(peaks, peak), _first_two(troughs, trough)
    oscillates = (peaks[2] > HALF) | (troughs[2] > HALF)
    return _extrapolate(peaks, zero, first, ONE), _extrapolate(troughs, zero, first, -ONE), oscillates


@inlined
def _close(newest: State, knots: np.ndarray, row: int, end: Lanes, edge: Lanes, side: Any) -> State:
    """Take in a knot at the last sample, as the record at `row`."""
    zero, earlier = filled(edge, 0), row - RECORD
    nearest = (newest[0], newest[1], zero, zero)
    while earlier >= 0 and any_lane(nearest[2] < HALF):
        nearest = _first_two(nearest, (load(knots, earlier), load(knots, earlier + 1)))
        earlier -= RECORD
    return _eliminate(newest, (end, _extrapolate(nearest, end, edge, side)), knots, row)


@inlined
def _eliminate(newest: State, knot: State, knots: np.ndarray, row: int) -> State:
    """Take in a block's knot. The block's record is the knot before it, with that one's c and r."""
    t_old, y_old, pivot, carried = newest
    t, y = knot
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
def _settle(
    newest: State, knots: np.ndarray, starts: np.ndarray, side: int, blocks: int, knots_ahead: int, at_most: int
) -> tuple[State, State, int]:
    """Go back until every lane has passed `knots_ahead` knots and `at_most` blocks are left.

    Returns the envelope's knot and cubic there, and how many blocks are left.
    """
    zero = filled(newest[0], 0)
    knot, piece, passed = (newest[0], newest[1], zero), (zero, zero, zero, zero, zero), zero
    while blocks > 0 and (blocks > at_most or any_lane(passed < knots_ahead)):
        blocks -= 1
        knot, upcoming = _substitute(knot, knots, RECORD * blocks + side)
        piece, _ = _envelope(piece, upcoming, filled(zero, starts[blocks]))
        passed = where(upcoming[0] > knot[0], passed + ONE, passed)
    return knot, piece, blocks


@inlined
def _subtract_envelopes(
    mode: np.ndarray, knots: np.ndarray, starts: np.ndarray, blocks: int, upper: State, lower: State, weight: Lanes
) -> None:
    """Over the first `blocks` blocks, from each envelope's knot and cubic at their end."""
    (upper_knot, upper_piece), (lower_knot, lower_piece) = upper, lower
    i = starts[blocks] - 1
    time = filled(weight, i)
    while blocks > 0:
        blocks -= 1
        upper_knot, next_upper = _substitute(upper_knot, knots, RECORD * blocks + UPPER)
        lower_knot, next_lower = _substitute(lower_knot, knots, RECORD * blocks + LOWER)
        start = starts[blocks]
        while True:
            upper_piece, above = _envelope(upper_piece, next_upper, time)
            lower_piece, below = _envelope(lower_piece, next_lower, time)
            store(mode, i, load(mode, i) - weight * (above + below))
            i, time = i - 1, time - ONE
            if i < start:
                break


@inlined
def sift(mode: np.ndarray, knots: np.ndarray, starts: np.ndarray, longest: int) -> Mask:
    """Subtract the envelopes' mean from `mode` in the lanes that have three extrema, and return those."""
    upper_start, lower_start, oscillates = _left_end(mode, longest)
    if not any_lane(oscillates):
        return oscillates
    end, scan, zero = len(mode) - 1, _begin_scan(mode), filled(upper_start, 0)
    weight = where(oscillates, filled(zero, HALF), zero)
    upper = (zero, upper_start, filled(zero, NATURAL_END), zero)
    lower = (zero, lower_start, filled(zero, NATURAL_END), zero)
    blocks = 0
    while scan[0] < end:
        # A lane with few knots holds the window open, and doubling it keeps the work linear.
        full = 2 * blocks + WINDOW_BLOCKS
        while scan[0] < end and blocks < full:
            starts[blocks] = scan[0]
            scan, peak, trough = _scan_block(mode, scan, longest)
            upper = _eliminate(upper, peak, knots, RECORD * blocks + UPPER)
            lower = _eliminate(lower, trough, knots, RECORD * blocks + LOWER)
            blocks += 1
        knots_ahead = KNOTS_AHEAD
        if scan[0] == end:
            upper = _close(upper, knots, RECORD * blocks + UPPER, scan[3], scan[2], ONE)
            lower = _close(lower, knots, RECORD * blocks + LOWER, scan[3], scan[2], -ONE)
            starts[blocks], starts[blocks + 1] = end, end + 1
            blocks, knots_ahead = blocks + 1, 0
        # Peaks and troughs alternate, so the lower envelope has passed as many knots, give or take one.
        upper_knot, upper_piece, settled = _settle(upper, knots, starts, UPPER, blocks, knots_ahead, blocks)
        lower_knot, lower_piece, _ = _settle(lower, knots, starts, LOWER, blocks, 0, settled)
        _subtract_envelopes(mode, knots, starts, settled, (upper_knot, upper_piece), (lower_knot, lower_piece), weight)
        blocks -= settled
        for block in range(blocks):
            starts[block] = starts[settled + block]
        for row in range(RECORD * blocks):
            store(knots, row, load(knots, RECORD * settled + row))
    store(mode, 0, load(mode, 0) - weight * (upper_start + lower_start))
    return oscillates


@inlined
def remove_mode(
    residue: np.ndarray, mode: np.ndarray, knots: np.ndarray, starts: np.ndarray, longest: int, siftings: int
) -> None:
    """Take the fastest IMF out of `residue`, in the lanes that have not run out of extrema.

    `residue` has one row more than `mode`, which becomes 1 in those lanes and 0 in the others.
    """
    for i in range(len(mode)):
        prefetch(residue, i)
        prefetch(mode, i)
        store(mode, i, load(residue, i))
    zero = filled(load(mode, 0), 0)
    has_mode = zero > zero
    for _ in range(siftings):
        has_mode = has_mode | sift(mode, knots, starts, longest)
    for i in range(len(mode)):
        prefetch(residue, i)
        prefetch(mode, i)
        store(residue, i, load(residue, i) - where(has_mode, load(mode, i), zero))
    store(residue, len(mode), where(has_mode, filled(zero, 1), zero))
