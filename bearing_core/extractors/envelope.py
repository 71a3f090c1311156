"""What one snapshot shows at its bearing's fault frequencies, and at what speed. Nothing here is trained."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bearing_core.domain.bearing import Bearing, FaultOrders, Geometry
from bearing_core.domain.snapshot import Snapshot
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.settings import Recipe
from bearing_core.extractors.shaft import FEWEST_POINTS, Drive, find_speed, is_readable
from bearing_core.signals.demodulation import VISIBLE, Demodulation, axis_of
from bearing_core.signals.fault_frequencies import ELEMENTS, fault_frequencies
from bearing_core.signals.lines import FaultLines, Line, find_lines, find_series, measure_clutter
from bearing_core.signals.shaft_pattern import SHAFT_PATTERNS, find_pattern
from bearing_core.signals.shaft_speed import Shaft

if TYPE_CHECKING:
    import pandas as pd

SHAFT_SOURCES = ("stated", "column", "tacho", "spectrum")
# A line of this ratio names an element by itself. A fault elsewhere in the machine mostly stays under it.
CLEAR_RATIO = 12.0
IMPULSIVE_KURTOSIS = 4.5
KEYS = (
    *("shaft_hz", "shaft_source", "given_hz", "rival_hz", "shaft_pattern", "axis"),
    *("kurtosis", "clutter", "discounted_ratio", "series_order", "series_ratio"),
    *(f"{element}_{quantity}" for element in ELEMENTS for quantity in ("hz", "ratio")),
)


class EnvelopeExhibit(NamedTuple):
    """The envelope spectrum of the axis and band that spoke."""

    hz: np.ndarray
    amplitude_g: np.ndarray
    fault_hz: dict[str, float]
    shaft_hz: float | None
    floor: np.ndarray
    measured_hz: float | None
    """Where the strongest fault line lies, if one shows."""


class _Reading(NamedTuple):
    evidence: dict[str, float]
    spectra: Demodulation | None = None
    strongest: Line | None = None


def measure_evidence(
    signal: np.ndarray, *, sample_rate: float, rpm: float | None, geometry: Geometry | FaultOrders | None
) -> dict[str, float]:
    """Envelope evidence of one waveform (n,) at a stated speed, under the names in KEYS. What is not known is NaN.

    shaft_hz          the shaft's speed, and `shaft_source` its origin as an index into SHAFT_SOURCES
    given_hz          the speed that was stated or logged
    rival_hz          another speed that explains the lines as well. The fault lines are then discounted
    shaft_pattern     an index into SHAFT_PATTERNS, where the vibration is mostly the shaft's
    axis              which channel has the strongest line or, with none, the sharpest impacts
    kurtosis          of the most impulsive band; 3 for Gaussian noise
    <element>_hz      the fault frequency
    <element>_ratio   the height of the lines there over the local floor; noise gives 1 to 3
    series_ratio      the same for the strongest series out of step with the shaft, at `series_order` times its speed
    discounted_ratio  the same for the highest line near a fault frequency that has another explanation
    clutter           how many floors the highest 2% of bins off the shaft's harmonics lie above those of noise

    No value depends on the signal's scale or offset.
    """
    return _read([signal], sample_rate, None, Drive(rpm, geometry=geometry)).evidence


def measure_snapshot(snapshot: Snapshot, bearing: Bearing) -> dict[str, float]:
    """The same from every axis of a snapshot, and with all that is known of its speed."""
    return _read(**_arguments(snapshot, bearing)).evidence


def shows_damage(evidence: "pd.DataFrame") -> np.ndarray:
    """Which rows have impacts and a clear line: an element's or, with no geometry, any out of step with the shaft."""
    ratios = evidence[[f"{element}_ratio" for element in ELEMENTS]].to_numpy(float)
    unnamed = (evidence["outer_hz"].isna() & (evidence["series_ratio"] >= CLEAR_RATIO)).to_numpy()
    return ((ratios >= CLEAR_RATIO).any(axis=1) | unnamed) & (evidence["kurtosis"].to_numpy() >= IMPULSIVE_KURTOSIS)


def envelope_exhibit(snapshot: Snapshot, bearing: Bearing) -> EnvelopeExhibit:
    """The spectrum that shows the strongest fault line or, where none shows, the highest line."""
    evidence, spectra, line = _read(**_arguments(snapshot, bearing))
    fault_hz = {element: at for element in ELEMENTS if math.isfinite(at := evidence[f"{element}_hz"])}
    shaft_hz = evidence["shaft_hz"] if evidence["shaft_hz"] > 0 else None
    if spectra is None:
        return EnvelopeExhibit(np.empty(0), np.empty(0), fault_hz, shaft_hz, np.empty(0), None)
    row = line.band if line else int(spectra.ratio.max(axis=1).argmax())
    # Every other padded bin loses at most 4% of a line's height.
    amplitude, floor = spectra.amplitude[row, ::2], spectra.floor[row, ::2]
    hz = np.arange(len(amplitude)) * 2 * spectra.step_hz
    return EnvelopeExhibit(hz, amplitude, fault_hz, shaft_hz, floor, line.hz if line else None)


def _read(axes: Sequence[np.ndarray], sample_rate: float, tacho: np.ndarray | None, drive: Drive) -> _Reading:
    evidence = dict.fromkeys(KEYS, math.nan)
    orders = fault_frequencies(drive.geometry, 1) if drive.geometry else None
    live = [axis for axis, signal in enumerate(axes) if len(signal) >= FEWEST_POINTS and signal.max() > signal.min()]
    spectra, shaft, source = find_speed([axes[axis] for axis in live], sample_rate, tacho, drive, orders)
    if drive.rpm is not None:
        evidence["given_hz"] = abs(drive.rpm) / 60
    if spectra is not None:
        evidence |= {"kurtosis": float(spectra.kurtosis.max()), "axis": live[spectra.kurtosis.argmax()]}
    if shaft is None:
        return _Reading(evidence, spectra)

    # A logged speed is reported as logged, though the lines are sought at the speed that the spectrum shows.
    evidence["shaft_hz"] = evidence["given_hz"] if source == "column" else shaft.hz
    evidence |= {"shaft_source": SHAFT_SOURCES.index(source), "rival_hz": shaft.rival_hz or math.nan}
    expected_hz = {element: order * shaft.hz for element, order in (orders or {}).items() if shaft.hz}
    evidence |= {f"{element}_hz": hz for element, hz in expected_hz.items()}
    if spectra is None or not is_readable(spectra, shaft.hz, sample_rate, orders):
        return _Reading(evidence, spectra)

    evidence["clutter"] = measure_clutter(spectra, shaft.hz)
    if pattern := find_pattern(spectra, shaft.hz, in_g=drive.in_g):
        evidence["shaft_pattern"] = SHAFT_PATTERNS.index(pattern)
    strongest = series = find_series(spectra, shaft.hz)
    evidence |= (
        {"series_order": series.hz / shaft.hz, "series_ratio": series.ratio} if series else {"series_ratio": 1.0}
    )
    if expected_hz:
        found = _fault_lines(spectra, expected_hz, shaft)
        evidence |= {f"{element}_ratio": line.ratio for element, line in found.lines.items()}
        evidence["discounted_ratio"] = found.discounted
        line = max(found.lines.values(), key=lambda each: each.ratio)
        if line.ratio >= min(series.ratio if series else VISIBLE, CLEAR_RATIO):
            strongest = line
    if strongest:
        evidence["axis"] = live[axis_of(strongest.band)]
    return _Reading(evidence, spectra, strongest)


def _fault_lines(spectra: Demodulation, expected_hz: dict[str, float], shaft: Shaft) -> FaultLines:
    """Each element's line. While another speed fits as well, no line is known to be any element's."""
    found = find_lines(spectra, expected_hz, shaft_hz=shaft.hz, measured=shaft.seen)
    if shaft.rival_hz is None:
        return found
    highest = max(found.discounted, *(line.ratio for line in found.lines.values()))
    return FaultLines({element: Line(hz, 1.0, 0) for element, hz in expected_hz.items()}, highest)


def _arguments(snapshot: Snapshot, bearing: Bearing, _recipe: Recipe | None = None) -> dict[str, Any]:
    drive = Drive(
        rpm=bearing.rpm,
        rpm_range=bearing.rpm_range,
        geometry=bearing.fault_orders or bearing.geometry,
        pulses_per_turn=bearing.pulses_per_turn,
        in_g=bool(bearing.sensor and bearing.sensor.unit_stated and bearing.sensor.calibrated),
    )
    if snapshot.rpm is not None and math.isfinite(snapshot.rpm):
        drive = replace(drive, rpm=snapshot.rpm, logged=True)
    axes = list(snapshot.channels.values())
    return {"axes": axes, "sample_rate": snapshot.sample_rate, "tacho": snapshot.tacho, "drive": drive}


ENVELOPE = Extractor("envelope", 4, KEYS, _arguments, lambda **given: np.array([[*_read(**given).evidence.values()]]))
