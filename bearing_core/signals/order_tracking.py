"""Resampling a waveform at even steps of the shaft's angle, so that a changing speed does not smear its lines."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from bearing_core.signals.demodulation import FRAME_TURNS, MOST_FRAMES

# A shaft that is never this many turns from where a steady one would be needs no resampling.
STEADY_TURNS = 0.01
# Cubic interpolation errs by under 1% at a quarter of the Nyquist frequency.
OVERSAMPLING = 4
MOST_TURNS = MOST_FRAMES * FRAME_TURNS


class Rotation(NamedTuple):
    """How far the shaft has turned at some places in a recording. Both rise."""

    points: np.ndarray
    turns: np.ndarray

    def shaft_hz(self, sample_rate: float) -> float:
        """The mean speed."""
        return float(np.ptp(self.turns) / np.ptp(self.points) * sample_rate)

    def at_even_angles(self, count: int) -> np.ndarray:
        """`count` places from the first to the last, in points."""
        return np.interp(np.linspace(self.turns[0], self.turns[-1], count), self.turns, self.points)

    def shortened(self) -> "Rotation":
        """No more turns than the spectra use."""
        end = max(int(np.searchsorted(self.turns, self.turns[0] + MOST_TURNS)), 2)
        return Rotation(self.points[:end], self.turns[:end])

    @property
    def is_steady(self) -> bool:
        steady = np.interp(self.points, self.points[[0, -1]], self.turns[[0, -1]])
        return bool(np.abs(self.turns - steady).max() < STEADY_TURNS)


def resample_to_angle(signal: np.ndarray, rotation: Rotation) -> np.ndarray:
    """The part of `signal` (n,) that `rotation` spans, as it would be had the shaft kept its mean speed.

    This is computed order tracking: y[m] = x(t(m·Δθ)), with t(θ) the time at which the shaft reaches θ.
    """
    return interpolate(signal, rotation.at_even_angles(int(np.ptp(rotation.points)) + 1))


def interpolate(signal: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`signal` (n,) between its points, at rising `places`. Resonances near the Nyquist frequency keep their height."""
    start = int(places[0])
    part = signal[start : int(places[-1]) + 2].astype(float)
    scale = max(float(np.ptp(part)), np.finfo(float).tiny)
    points = fft.next_fast_len(len(part) + 2, real=True)
    spectrum = fft.rfft(((part - part.mean()) / scale).astype(np.float32), points, norm="forward")
    fine = fft.irfft(spectrum, points * OVERSAMPLING, norm="forward")
    position = (places - start) * OVERSAMPLING
    index = position.astype(int)
    u = (position - index).astype(np.float32)
    a, b, c, d = (fine[index + step] for step in (-1, 0, 1, 2))
    return scale * (b + u / 2 * (c - a + u * (2 * a - 5 * b + 4 * c - d + u * (3 * (b - c) + d - a)))).astype(float)
