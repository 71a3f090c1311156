"""What one waveform shows at its bearing's own fault frequencies. Nothing here is trained."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bearing_core.domain.bearing import Bearing, Geometry
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.settings import Recipe
from bearing_core.signals.demodulation import ENVELOPES, Demodulation, demodulate
from bearing_core.signals.fault_frequencies import ELEMENTS, FEWEST_TURNS, fault_frequencies
from bearing_core.signals.lines import HARMONICS, VISIBLE, FaultLines, find_lines, find_shaft, measure_clutter

if TYPE_CHECKING:
    import pandas as pd

SHAFT_SOURCES = ("stated", "column", "tacho", "spectrum")
CLEAR_RATIO = 12.0
IMPULSIVE_KURTOSIS = 4.5
KEYS = (
    "shaft_hz",
    "shaft_source",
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


def shows_damage(evidence: "pd.DataFrame") -> np.ndarray:
    """Which rows show a clear bearing fault with impacts."""
    ratios = evidence[[f"{element}_ratio" for element in ELEMENTS]].to_numpy(float)
    return (ratios >= CLEAR_RATIO).any(axis=1) & (evidence["kurtosis"].to_numpy(float) >= IMPULSIVE_KURTOSIS)


class EnvelopeExhibit(NamedTuple):
    """The envelope spectrum of the axis and band that spoke."""

    hz: np.ndarray
    amplitude_g: np.ndarray
    fault_hz: dict[str, float]
    shaft_hz: float | None
    floor: np.ndarray
    measured_hz: float | None


def envelope_exhibit(snapshot: Snapshot, bearing: Bearing) -> EnvelopeExhibit:
    """What a page draws of one snapshot."""
    rpm = bearing.rpm if snapshot.rpm is None else snapshot.rpm
    evidence, _, findings = _measure(snapshot.main, snapshot.sample_rate, rpm, bearing.geometry)
    hz, amplitude = evidence_spectrum(
        snapshot.main, sample_rate=snapshot.sample_rate, rpm=rpm, geometry=bearing.geometry
    )
    known = {element: at for element in ELEMENTS if np.isfinite(at := evidence[f"{element}_hz"])}
    line = max(findings.lines.values(), key=lambda line: line.ratio) if findings else None
    floor = np.full_like(amplitude, np.median(amplitude) if len(hz) else 0)
    measured_hz = line.hz if line and line.ratio >= VISIBLE else None
    return EnvelopeExhibit(hz, amplitude, known, evidence["shaft_hz"] if rpm else None, floor, measured_hz)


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
    evidence["shaft_source"] = SHAFT_SOURCES.index("spectrum" if measured_hz else "stated")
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


ENVELOPE = Extractor("envelope", 2, KEYS, _arguments, lambda **given: np.array([[*measure_evidence(**given).values()]]))
