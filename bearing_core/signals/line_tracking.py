"""Following a changing speed with no tachometer.

Every line that the shaft drives moves by the same step on a logarithmic frequency axis. So short spectra are
slid along that axis until they match, and no line has to be identified.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft

from bearing_core.signals.demodulation import BANDS, FRAME_TURNS, QUIETEST_BAND, band_bins, band_envelopes
from bearing_core.signals.order_tracking import Rotation

# Short frames follow a quick change, and longer ones then sharpen it: turns a frame, and the most shift in ln(speed).
PASSES = ((8, 0.3), (12, 0.03), (16, 0.01))
FEWEST_TURNS, MOST_TURNS = 20, 6 * FRAME_TURNS
LOWEST_ORDER, TOP_ORDER = 0.6, 18
POINTS_PER_TURN = 64
# Of the logarithmic axis, and the most that the speed changes from a frame to the next.
STEP, FASTEST = 0.002, 0.04
# What a step of FASTEST costs, against the match of an average frame.
STIFFNESS = 0.5
# Speed that stays within this share is left alone, and so is a track that makes the lines less than this much higher.
STEADY, GAIN = 0.01, 1.5
# A track that is fitted to noise can raise a line nearly this high over the floor.
FITTED_NOISE = 7.0


def follow_lines(axes: Sequence[np.ndarray], *, sample_rate: float, shaft_hz: float) -> Rotation | None:
    """How the shaft turned during `axes`, each (n,), or None if a steady speed shows its lines about as well.

    Only the changes of speed are measured: `shaft_hz` sizes the frames, and is taken for the mean.
    """
    points = fft.prev_fast_len(min(len(axes[0]), int(MOST_TURNS * sample_rate / shaft_hz) + 1), real=True)
    turns = points / sample_rate * shaft_hz
    if turns < FEWEST_TURNS or 2 * TOP_ORDER * turns > points:
        return None
    slow = np.vstack([_slow_signals(signal[:points], turns) for signal in axes])
    even = np.arange(slow.shape[1], dtype=float)
    places, tracked = even, slow
    for frame_turns, reach in PASSES:
        shifts = _align(_salience(_spectra(tracked, frame_turns, hops=4)), reach)
        centres = _frame_starts(len(even), frame_turns, hops=4) + frame_turns * POINTS_PER_TURN / 2
        if tracked is slow and np.ptp(shifts) < STEADY:
            return None
        angle = np.cumsum(np.exp(_extend(even, centres, shifts)))
        places = np.interp(np.linspace(angle[0], angle[-1], len(even)), angle, places)
        tracked = np.array([np.interp(places, even, row) for row in slow], np.float32)
    if _sharpness(tracked) < GAIN * _sharpness(slow):
        return None
    return Rotation(places * points / len(even), even * turns / len(even))


def _slow_signals(signal: np.ndarray, turns: float) -> np.ndarray:
    """Each band's envelope and last the signal itself, up to TOP_ORDER, at about POINTS_PER_TURN."""
    top, points = int(TOP_ORDER * turns), fft.next_fast_len(int(POINTS_PER_TURN * turns), real=True)
    spectrum = fft.rfft(((signal - signal.mean()) / (np.ptp(signal) or 1)).astype(np.float32), norm="forward")
    envelopes = band_envelopes(spectrum, band_bins(len(signal) // 2, narrowest=top), top)
    low = np.vstack([fft.rfft(envelopes, norm="forward")[:, :top], spectrum[:top]])
    low[:, 0] = 0
    return fft.irfft(low, points, norm="forward")


def _frame_starts(points: int, frame_turns: int, *, hops: int) -> np.ndarray:
    length = min(frame_turns * POINTS_PER_TURN, points)
    return np.linspace(0, points - length, round(hops * (points / length - 1)) + 1).astype(int)


def _spectra(slow: np.ndarray, frame_turns: int, *, hops: int) -> np.ndarray:
    """(2, frames, bins from order 0 to TOP_ORDER): the best envelope's height over its floor, and the best axis's."""
    length = min(frame_turns * POINTS_PER_TURN, slow.shape[1])
    frames = np.lib.stride_tricks.sliding_window_view(slow, length, axis=1)
    frames = frames[:, _frame_starts(slow.shape[1], frame_turns, hops=hops)] * np.hanning(length).astype(np.float32)
    per_order = 2 * frame_turns
    amplitude = np.abs(fft.rfft(frames, per_order * POINTS_PER_TURN)[..., : TOP_ORDER * per_order])
    # One floor for all frames, from the median of each two orders.
    blocks = amplitude.reshape(len(slow), -1, TOP_ORDER // 2, 2 * per_order)[..., ::2].swapaxes(1, 2)
    blocks = blocks.reshape(len(slow), TOP_ORDER // 2, -1)
    medians = np.maximum(np.sort(blocks)[..., blocks.shape[2] // 2], QUIETEST_BAND**2 * length)
    orders = np.arange(amplitude.shape[2]) / per_order
    floor = np.array([np.interp(orders, np.arange(1, TOP_ORDER, 2), row) for row in medians], np.float32)
    ratio = amplitude / floor[:, None] * (orders >= LOWEST_ORDER)
    by_axis = ratio.reshape(-1, len(BANDS) + 1, *ratio.shape[1:])
    return np.stack([by_axis[:, :-1].max(axis=(0, 1)), by_axis[:, -1].max(axis=0)])


def _salience(ratio: np.ndarray) -> np.ndarray:
    """(frames, steps of ln(order)): what stands out of the floor."""
    bins = np.exp(np.arange(np.log(LOWEST_ORDER), np.log(TOP_ORDER - 1), STEP)) * ratio.shape[2] / TOP_ORDER
    weight = np.log(np.maximum(ratio / 2, 1)).sum(axis=0)
    index, u = bins.astype(int), (bins % 1).astype(np.float32)
    return weight[:, index] * (1 - u) + weight[:, index + 1] * u


def _align(salience: np.ndarray, reach: float) -> np.ndarray:
    """Each frame's shift in ln(speed): first against the middle frame, then against the mean of all, aligned."""
    most = round(reach / STEP)
    points = fft.next_fast_len(salience.shape[1] + most, real=True)
    transforms = fft.rfft(salience - salience.mean(axis=1, keepdims=True), points)
    template, lags = transforms[len(salience) // 2], np.arange(-most, most + 1)
    for last in (False, True):
        match = fft.irfft(transforms * template.conj(), points)[:, lags]
        path = _best_path(match / max(float(match.max(axis=1).mean()), 1e-9))
        if not last:
            aligned = [np.roll(row, most - lag) for row, lag in zip(salience, path, strict=True)]
            template = fft.rfft(np.mean(aligned, axis=0), points)
    # A parabola places the peak between two steps.
    left, middle, right = (match[np.arange(len(path)), np.clip(path + step, 0, 2 * most)] for step in (-1, 0, 1))
    between = (right - left) / np.maximum(2 * middle - left - right, 1e-9) / 2
    return (path - most + between.clip(-0.5, 0.5)) * STEP


def _best_path(match: np.ndarray) -> np.ndarray:
    """Viterbi's path through (frames, lags), which pays for each step by its square."""
    most = round(FASTEST / STEP)
    cost, lags = STIFFNESS * np.square(np.arange(-most, most + 1) / most)[:, None], match.shape[1]
    totals = np.full((len(match), lags + 2 * most), -np.inf)
    # (frames, steps, lags): the best total up to a frame, at the lag that a step leads from.
    sources = np.lib.stride_tricks.sliding_window_view(totals, lags, axis=1)
    totals[0, most:-most] = match[0]
    for frame in range(1, len(match)):
        totals[frame, most:-most] = match[frame] + (sources[frame - 1] - cost).max(axis=0)
    path = [int(totals[-1].argmax()) - most]
    for source in sources[-2::-1]:
        path.append(path[-1] + int((source[:, path[-1]] - cost[:, 0]).argmax()) - most)
    return np.array(path[::-1])


def _extend(places: np.ndarray, centres: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The shifts at all places. Before the first frame's centre and after the last, their trend goes on."""
    if len(centres) < 2:
        return np.zeros(len(places))
    first, last = (np.polyfit(centres[end], shifts[end], 1) for end in (slice(4), slice(-4, None)))
    ends = np.polyval(first, places[0]), np.polyval(last, places[-1])
    return np.interp(places, np.r_[places[0], centres, places[-1]], np.r_[ends[0], shifts, ends[1]])


def _sharpness(slow: np.ndarray) -> float:
    """The height of the highest envelope line times that of the highest plain one, in frames as long as a verdict's."""
    ratio = _spectra(slow, FRAME_TURNS, hops=1)
    return float(np.sqrt(np.square(ratio).mean(axis=1)).max(axis=1, initial=FITTED_NOISE).prod())
