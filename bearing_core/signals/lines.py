"""Finding each element's line in envelope spectra, and telling look-alikes apart."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from bearing_core.signals.demodulation import PADDING, VISIBLE, Demodulation
from bearing_core.signals.peaks import find_peaks, is_harmonic, is_mains, is_multiple

HARMONICS = np.arange(1, 4)
# How far a line may be from its place for the measured speed.
SLIP = 0.035
# The same for a line when the speed could not be measured.
SLIP_AND_SPEED = 0.045
# Lines this share of a candidate's height make it one of a series.
LIKE_HEIGHT = 0.6
# In a frame. Fewer cannot be told from a drift in amplitude.
FEWEST_CYCLES = 5
MOST_CANDIDATES = 8
# No race or ball is struck more slowly, in multiples of the shaft speed.
LOWEST_ORDER = 1.6


class Line(NamedTuple):
    """A series of harmonics in one band."""

    hz: float
    ratio: float
    band: int


class FaultLines(NamedTuple):
    """What the spectra show at the fault frequencies."""

    lines: dict[str, Line]
    """By element: its best line that nothing else explains."""
    discounted: float
    """The highest ratio of a line that was put down to the shaft, the mains or a slower series."""


def find_lines(
    spectra: Demodulation, expected_hz: Mapping[str, float], *, shaft_hz: float, measured: bool
) -> FaultLines:
    """Each element's line near where it is expected. `measured` says whether `shaft_hz` was.

    A line's ratio is the harmonic mean of two heights over the floor: the fundamental's, and the higher of
    the second and third harmonics'. Impacts give both; a beat between two tones gives only one.
    """
    kept: dict[str, list[Line]] = {element: [] for element in expected_hz}
    discounted: dict[str, list[Line]] = {element: [] for element in expected_hz}
    for element, hz in expected_hz.items():
        for line in _candidates(spectra, *_search_range(hz, expected_hz, measured)):
            (discounted if _is_machine_line(spectra, line, shaft_hz) else kept)[element].append(line)
            if kept[element] and line.ratio < VISIBLE:
                break

    # A damaged ball is loaded once in each turn of the cage. If its own line is hidden, the cage's misleads.
    for cage in list(kept["cage"]):
        if any(_could_drive(spectra, ball, cage) for ball in discounted["ball"]):
            kept["cage"].remove(cage)

    # The strongest element keeps its line. A weaker one may be only a sideband of it.
    lines: dict[str, Line] = {}
    for element in sorted(kept, key=lambda name: -kept[name][0].ratio if kept[name] else 0):
        own = (
            line
            for line in kept[element]
            if not any(_is_sideband(spectra, line, carrier, shaft_hz) for carrier in lines.values())
        )
        lines[element] = next(own, Line(expected_hz[element], 1.0, 0))
    return FaultLines(lines, max((line.ratio for found in discounted.values() for line in found), default=0.0))


def find_series(spectra: Demodulation, shaft_hz: float) -> Line | None:
    """The strongest series of impacts that is no harmonic of the shaft, of the mains or of slower knocks.

    It needs no geometry. Rolling elements do not strike in step with the shaft, as gears and blades do.
    """
    hz = find_peaks(spectra.ratio, spectra.step_hz, spectra.resolution_hz).hz
    hz = hz[(hz > LOWEST_ORDER * shaft_hz) & (hz < spectra.top_hz / 2)]
    ratio, bands = _series_ratio(spectra, hz)
    for peak in np.argsort(-ratio)[:MOST_CANDIDATES]:
        if ratio[peak] < VISIBLE:
            break
        # The highest line of a series may be its second or third.
        divides = (np.abs(np.outer(HARMONICS, hz) - hz[peak]) <= spectra.resolution_hz).any(axis=0)
        first = np.flatnonzero(divides & (ratio >= ratio[peak] / 2))[0]
        line = Line(float(hz[first]), float(ratio[peak]), int(bands[peak]))
        half = spectra.heights(np.array(line.hz / 2), line.band)
        if half < LIKE_HEIGHT * line.ratio and not _is_machine_line(spectra, line, shaft_hz):
            return line
    return None


def measure_clutter(spectra: Demodulation, shaft_hz: float) -> float:
    """How much higher than noise's the top 2% of bins are in the busiest band, away from shaft and mains harmonics.

    A worn bearing can fill its spectrum with small lines and show none at a fault frequency.
    """
    ratio = spectra.ratio[:, ::PADDING]
    hz = np.arange(ratio.shape[1]) * spectra.resolution_hz
    lobe_hz = 2 * spectra.resolution_hz
    machine = is_multiple(hz, shaft_hz, lobe_hz + hz / 500) | is_mains(hz, spectra.resolution_hz, bins=2)
    # The mean power of K frames of noise is χ² with 2K degrees of freedom; this is Wilson and Hilferty's quantile.
    variance = 1 / (9 * spectra.frames)
    noise = (1 + 2.054 * variance**0.5 / (1 - variance)) ** 1.5
    return float(np.sort(ratio * ~machine)[:, -1 - np.count_nonzero(~machine) // 50].max() - noise)


def _search_range(hz: float, expected_hz: Mapping[str, float], measured: bool) -> tuple[float, float]:
    """Around `hz`, and no further than half way to another element's line.

    With the speed in doubt, a line may belong to either of two close elements, and so counts for both.
    """
    if not measured:
        return hz * (1 - SLIP_AND_SPEED), hz * (1 + SLIP_AND_SPEED)
    halfway = [(hz + other) / 2 for other in expected_hz.values()]
    low = max([hz * (1 - SLIP), *(middle for middle in halfway if middle < hz)])
    high = min([hz * (1 + SLIP), *(middle for middle in halfway if middle > hz)])
    return low, high


def _grid(spectra: Demodulation, low_hz: float, high_hz: float) -> np.ndarray:
    """Frequencies whose third harmonics miss no bin."""
    return np.linspace(low_hz, high_hz, int((high_hz - low_hz) / spectra.step_hz * HARMONICS[-1]) + 3)


def _candidates(spectra: Demodulation, low_hz: float, high_hz: float) -> Iterator[Line]:
    """The series whose fundamentals peak between two frequencies, strongest first."""
    margin = spectra.resolution_hz
    if low_hz < FEWEST_CYCLES * margin:
        return
    hz = _grid(spectra, low_hz - margin, high_hz + margin)
    best, bands = _series_ratio(spectra, hz)
    for _ in range(MOST_CANDIDATES):
        peak = int(best.argmax())
        if best[peak] <= 0:
            return
        if low_hz - spectra.step_hz <= hz[peak] <= high_hz + spectra.step_hz:
            yield Line(float(hz[peak]), float(best[peak]), int(bands[peak]))
        best[np.abs(hz - hz[peak]) <= spectra.resolution_hz] = 0


def _series_ratio(spectra: Demodulation, hz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ratio of a series at each frequency in its best band, and that band."""
    heights = spectra.heights(np.outer(HARMONICS, hz))
    fundamental, overtone = heights[:, 0], heights[:, 1:].max(axis=1)
    ratio = 2 * fundamental * overtone / np.maximum(fundamental + overtone, 1e-9)
    return ratio.max(axis=0), ratio.argmax(axis=0)


def _is_machine_line(spectra: Demodulation, line: Line, shaft_hz: float) -> bool:
    """Whether the line is a harmonic of the shaft, of the mains, or of any slower series of impacts."""
    order = line.hz / shaft_hz
    if is_harmonic(line.hz, shaft_hz, spectra.resolution_hz) or is_mains(line.hz, spectra.resolution_hz):
        return True
    if line.ratio < VISIBLE:
        return False
    # The k-th harmonic of a series has k − 1 lines of like height under it. This needs no exact speed.
    # Series down to a third of the shaft speed are tried, since looseness gives half and third orders.
    # A second harmonic is left alone: a ball's line is one, of its spin.
    ranks = np.arange(3, max(int(3 * order) + 2, 4))[:, None]
    lower = np.arange(1, ranks[-1, 0])
    heights = spectra.heights(line.hz * lower / ranks, line.band)
    typical = np.exp((np.log(np.maximum(heights, 1)) * (lower < ranks)).sum(axis=1) / (ranks[:, 0] - 1))
    return bool(typical.max() - 1 >= LIKE_HEIGHT * (line.ratio - 1))


def _is_sideband(spectra: Demodulation, line: Line, carrier: Line, shaft_hz: float) -> bool:
    """Whether the line lies a whole number of shaft speeds from a stronger element's."""
    gap_hz = abs(line.hz - carrier.hz)
    return carrier.ratio >= max(line.ratio, VISIBLE) and bool(is_multiple(gap_hz, shaft_hz, spectra.resolution_hz))


def _could_drive(spectra: Demodulation, ball: Line, cage: Line) -> bool:
    """Whether a line at the ball's frequency is strong, and more than a harmonic of the cage's."""
    return ball.ratio >= max(VISIBLE, cage.ratio / 3) and not is_harmonic(ball.hz, cage.hz, spectra.resolution_hz)
