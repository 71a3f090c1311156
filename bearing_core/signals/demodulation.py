"""A recording's envelope spectra in a few frequency bands, each over its own local floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

# Fractions of the Nyquist frequency. Impacts ring at resonances that differ from machine to machine.
BANDS = ((1 / 32, 1 / 8), (1 / 16, 1 / 4), (3 / 16, 7 / 16), (3 / 8, 5 / 8), (9 / 16, 13 / 16), (3 / 4, 1))
# A line's height over the floor grows with the frame, so a long record is cut into frames and averaged.
FRAME_TURNS = 52
MOST_FRAMES, LONGEST_FRAME = 24, 2**21
# Zero padding, so that a line between two bins keeps its height and its place.
PADDING = 4
FEWEST_FLOOR_BINS = 32
# Modulation shallower than this, or a band this far under the whole signal, is rounding error.
SHALLOWEST_MODULATION = 1e-3
QUIETEST_BAND = 1e-3
# The envelope of two beating tones has harmonics, as that of impacts has, but its square has none.
# So a line counts for at most this many times its ratio in the squared envelope's spectrum.
SQUARED_ALLOWANCE = 1.6
# Noise reaches this ratio in one bin of 65,000.
VISIBLE = 4.0


@dataclass(frozen=True)
class Demodulation:
    """Spectra of every axis on one frequency axis, which starts at 0 Hz. A row is one band of one axis."""

    step_hz: float
    frames: int
    amplitude: np.ndarray
    """(rows, bins): the envelope spectra, in the signal's unit."""
    floor: np.ndarray
    """(rows, bins): their local medians."""
    ratio: np.ndarray
    """(rows, bins): their heights over the floor."""
    plain: np.ndarray
    """(axes, bins): the same for the signal's own spectrum."""
    power: np.ndarray
    """(axes, bins of `resolution_hz` up to the Nyquist frequency): each bin's part of the signal's variance."""
    kurtosis: np.ndarray
    """(axes,): of the most impulsive band, in the median frame. 3 for Gaussian noise, 1.5 for a tone."""

    @property
    def resolution_hz(self) -> float:
        return self.step_hz * PADDING

    @property
    def top_hz(self) -> float:
        return self.step_hz * (self.ratio.shape[1] - 2)

    def heights(self, hz: np.ndarray, rows: int | slice = slice(None)) -> np.ndarray:
        """Some `rows` of `ratio` at any frequencies, on a parabola through the nearest three bins. 0 past the top."""
        position = np.clip(hz / self.step_hz, 1, self.ratio.shape[1] - 2)
        nearest = np.rint(position).astype(int)
        left, middle, right = (self.ratio[rows].take(nearest + step, axis=-1) for step in (-1, 0, 1))
        u = position - nearest
        return np.maximum(middle + u / 2 * (right - left + u * (right + left - 2 * middle)), 0) * (hz <= self.top_hz)


def axis_of(row: int) -> int:
    """The axis that a row of envelope spectra belongs to."""
    return row // len(BANDS)


def demodulate(axes: Sequence[np.ndarray], *, sample_rate: float, shaft_hz: float, top_hz: float) -> Demodulation:
    """Envelope spectra of `axes`, each (n,), up to `top_hz`, averaged in power over frames of FRAME_TURNS turns.

    The envelope of a band is |x + iH(x)|, with H the Hilbert transform. A long record gives MOST_FRAMES frames
    spread evenly over it, so time and memory stay bounded.
    """
    wanted = min(len(axes[0]), max(round(FRAME_TURNS * sample_rate / shaft_hz), 1024), LONGEST_FRAME)
    points = fft.prev_fast_len(wanted, real=True)
    resolution_hz = sample_rate / points
    top = min(max(int(top_hz / resolution_hz), FEWEST_FLOOR_BINS), points // 2)
    width = min(max(round(shaft_hz / resolution_hz), FEWEST_FLOOR_BINS), top)
    count = min(round(len(axes[0]) / points + 0.4), MOST_FRAMES)
    parts = zip(*(_demodulate_axis(signal, count, points, top, width) for signal in axes), strict=True)
    return Demodulation(resolution_hz / PADDING, count, *map(np.concatenate, parts))


def _demodulate_axis(signal: np.ndarray, count: int, points: int, top: int, width: int) -> tuple[np.ndarray, ...]:
    """One axis's part of each array of a Demodulation, from `count` frames of `points`."""
    bands = band_bins(points // 2, narrowest=top)
    window = np.square(np.sin(np.arange(points, dtype=np.float32) * np.float32(np.pi / points)))
    scale = max(float(signal.max()) - float(signal.min()), np.finfo(float).tiny)

    power, whole, kurtosis = np.zeros((2 * len(bands) + 1, top * PADDING)), np.zeros(points // 2 + 1), []
    for start in np.linspace(0, len(signal) - points, count).astype(int):
        frame = signal[start : start + points].astype(float)
        tapered = ((frame - frame.mean()) / scale).astype(np.float32) * window
        spectrum = fft.rfft(tapered, norm="forward") * 4  # 2 for the negative frequencies, 2 for the window
        spectra, frame_kurtosis = _frame_spectra(spectrum, bands, top)
        power += np.square(spectra, dtype=float)
        whole += np.square(np.abs(spectrum))
        kurtosis.append(frame_kurtosis)

    amplitude = np.sqrt(power / count)
    # Bin 0 of an envelope spectrum is the envelope's mean, which the window spreads over two more.
    quietest = np.repeat([QUIETEST_BAND, QUIETEST_BAND**2, QUIETEST_BAND], [len(bands), len(bands), 1])
    least = SHALLOWEST_MODULATION * np.maximum(amplitude[:, 0], quietest)[:, None]
    amplitude[:, : 2 * PADDING] = 0
    floor = np.maximum(_local_median(amplitude, width), least)
    envelopes, squared, plain = np.split(amplitude / floor, [len(bands), -1])
    return (
        amplitude[: len(bands)] * scale,
        floor[: len(bands)] * scale,
        np.minimum(envelopes, SQUARED_ALLOWANCE * squared),
        plain,
        # A tone's variance is half its squared amplitude, and the window spreads it over 1.5 bins.
        whole[None] / count / 3 * scale**2,
        np.median(kurtosis, axis=0).max(keepdims=True),
    )


def band_bins(nyquist: int, *, narrowest: int) -> list[slice]:
    """BANDS as bins. A band must span the modulation it is to show, so narrow ones are widened."""
    bands = []
    for low, high in BANDS:
        width = max(int((high - low) * nyquist), narrowest)
        start = min(int(low * nyquist), nyquist - width)
        bands.append(slice(start, start + width))
    return bands


def band_envelopes(spectrum: np.ndarray, bands: list[slice], top: int) -> np.ndarray:
    """(bands, points): the envelopes of a one-sided spectrum's bands, with enough points for `top` bins."""
    # Shifted down to 0 Hz, a band keeps its envelope and needs far fewer points.
    points = fft.next_fast_len(max(band.stop - band.start for band in bands) + top, real=True)
    shifted = np.zeros((len(bands), points), spectrum.dtype)
    for row, band in zip(shifted, bands, strict=True):
        row[: band.stop - band.start] = spectrum[band]
    return np.abs(fft.ifft(shifted, norm="forward", overwrite_x=True))


def _frame_spectra(spectrum: np.ndarray, bands: list[slice], top: int) -> tuple[np.ndarray, np.ndarray]:
    """Spectra of the envelopes, their squares and the signal (2·bands + 1, bins); each band's kurtosis."""
    envelope = band_envelopes(spectrum, bands, top)
    points = envelope.shape[1]
    energy = np.square(envelope)
    padded = fft.rfft(np.vstack([envelope, energy]), points * PADDING)
    lines = np.abs(padded[:, : top * PADDING]) * (2 / points)
    # The plain spectrum is padded the same way, from a copy that holds only its lowest bins.
    slow = fft.ifft(spectrum[:top], 2 * top)
    plain = np.abs(fft.fft(slow, 2 * top * PADDING)[: top * PADDING])

    mean_energy = np.maximum(energy.mean(axis=1), QUIETEST_BAND**2)
    # A carrier's kurtosis is 3/2 of its envelope's moment ratio; the Hann window alone gives 35/18.
    kurtosis = 1.5 * np.square(energy, dtype=float).mean(axis=1) / mean_energy**2 / (35 / 18)
    return np.vstack([lines, plain]), kurtosis


def _local_median(amplitude: np.ndarray, width: int) -> np.ndarray:
    """Medians of half-overlapping blocks of `width` unpadded bins, joined by straight lines."""
    blocks = np.lib.stride_tricks.sliding_window_view(amplitude[:, ::PADDING], width, axis=1)
    medians = np.sort(blocks[:, :: width // 2], axis=2)[..., width // 2]
    centres = (np.arange(medians.shape[1]) + 1) * (width // 2) * PADDING
    bins = np.arange(amplitude.shape[1])
    return np.array([np.interp(bins, centres, row) for row in medians])
