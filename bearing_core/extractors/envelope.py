"""What one waveform shows at its bearing's own fault frequencies. Nothing here is trained."""

import math
from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing, Geometry
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.settings import Recipe
from bearing_core.signals.demodulation import ENVELOPES, Demodulation, demodulate
from bearing_core.signals.fault_frequencies import ELEMENTS, FEWEST_TURNS, fault_frequencies
from bearing_core.signals.lines import HARMONICS, VISIBLE, FaultLines, find_lines, find_shaft, measure_clutter

KEYS = (
    "shaft_hz",
    "kurtosis",
    "clutter_ratio",
    "discounted_ratio",
    *(f"{element}_{quantity}" for element in ELEMENTS for quantity in ("hz", "ratio")),
)
FEWEST_POINTS = 256
# These only size the frames and the frequency axis where speed or geometry is not known.
USUAL_SHAFT_HZ = 40.0
USUAL_INNER_ORDER = 6.0


def measure_evidence(
    signal: np.ndarray, *, sample_rate: float, rpm: float | None, geometry: Geometry | None
) -> dict[str, float]:
    """Envelope evidence of one waveform (n,), under the names in KEYS. What cannot be known is NaN.

    shaft_hz          the speed that the spectrum shows, or else the stated one
    kurtosis          of the most impulsive band; 3 for Gaussian noise
    <element>_hz      the fault frequency at `shaft_hz`
    <element>_ratio   the height of the lines there over the local floor; noise gives 1 to 3
    discounted_ratio  the same for the highest line near a fault frequency that has another explanation
    clutter_ratio     the same for the highest 2% of bins off the shaft's harmonics; noise stays under 2.7

    No value depends on the signal's scale or offset.
    """
    return _measure(signal, sample_rate, rpm, geometry)[0]


def evidence_spectrum(
    signal: np.ndarray, *, sample_rate: float, rpm: float | None, geometry: Geometry | None
) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies in Hz, and the envelope spectrum in the signal's unit, up to three inner-race harmonics.

    The band is the one that shows the strongest fault line, or where none shows, the highest line.
    """
    _, spectra, findings = _measure(signal, sample_rate, rpm, geometry)
    if spectra is None:
        return np.empty(0), np.empty(0)
    band = int(spectra.ratio[ENVELOPES].max(axis=1).argmax())
    if findings is not None:
        strongest = max(findings.lines.values(), key=lambda line: line.ratio)
        band = strongest.band if strongest.ratio >= VISIBLE else band
    # Every other padded bin loses at most 4% of a line's height.
    amplitude = spectra.amplitude[band, ::2]
    return np.arange(len(amplitude)) * 2 * spectra.step_hz, amplitude


def _measure(
    signal: np.ndarray, sample_rate: float, rpm: float | None, geometry: Geometry | None
) -> tuple[dict[str, float], Demodulation | None, FaultLines | None]:
    evidence = dict.fromkeys(KEYS, math.nan)
    stated_hz = rpm / 60 if rpm else USUAL_SHAFT_HZ
    inner_hz = fault_frequencies(geometry, stated_hz)["inner"] if geometry else USUAL_INNER_ORDER * stated_hz
    spectra = None
    if len(signal) >= FEWEST_POINTS and signal.max() > signal.min():
        top_hz = 1.15 * HARMONICS[-1] * inner_hz
        spectra = demodulate(signal, sample_rate=sample_rate, shaft_hz=stated_hz, top_hz=top_hz)
        evidence["kurtosis"] = spectra.kurtosis
    if not rpm:
        return evidence, spectra, None

    turns = stated_hz / spectra.resolution_hz if spectra else 0
    # An envelope shows nothing faster than its band is wide, and a line needs its second harmonic.
    readable = spectra if turns >= FEWEST_TURNS and 2.2 * inner_hz < sample_rate / 2 else None
    measured_hz = readable and find_shaft(readable, stated_hz)
    shaft_hz = measured_hz or stated_hz
    evidence["shaft_hz"] = shaft_hz
    if geometry is None:
        return evidence, spectra, None

    expected_hz = fault_frequencies(geometry, shaft_hz)
    evidence |= {f"{element}_hz": hz for element, hz in expected_hz.items()}
    if readable is None:
        return evidence, spectra, None

    findings = find_lines(readable, expected_hz, shaft_hz=shaft_hz, measured=measured_hz is not None)
    evidence |= {f"{element}_ratio": line.ratio for element, line in findings.lines.items()}
    evidence["discounted_ratio"] = findings.discounted
    evidence["clutter_ratio"] = measure_clutter(readable, shaft_hz)
    return evidence, spectra, findings


def _arguments(snapshot: Snapshot, bearing: Bearing, _recipe: Recipe) -> dict[str, Any]:
    rpm = bearing.rpm if snapshot.rpm is None else snapshot.rpm
    return {"signal": snapshot.main, "sample_rate": snapshot.sample_rate, "rpm": rpm, "geometry": bearing.geometry}


ENVELOPE = Extractor("envelope", 1, KEYS, _arguments, lambda **given: np.array([[*measure_evidence(**given).values()]]))
