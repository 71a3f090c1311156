"""What a report shows of a recording, measured once and small enough to keep."""

from typing import Any

import numpy as np

from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Denoising, Exhibit, Snapshot
from bearing_core.extractors.envelope import evidence_spectrum, measure_evidence
from bearing_core.extractors.segments import decompose, resample
from bearing_core.extractors.settings import LONG_POINTS, Recipe
from bearing_core.signals.fault_frequencies import ELEMENTS
from bearing_core.signals.selection import KEPT_IMFS, denoise, k_rho
from bearing_core.signals.statistics import amplitude_spectrum


def exhibit_recording(snapshot: Snapshot, bearing: Bearing) -> Exhibit:
    rpm = bearing.rpm if snapshot.rpm is None else snapshot.rpm
    machine: dict[str, Any] = {"sample_rate": snapshot.sample_rate, "rpm": rpm, "geometry": bearing.geometry}
    evidence = measure_evidence(snapshot.main, **machine)
    known = {element: hz for element in ELEMENTS if np.isfinite(hz := evidence[f"{element}_hz"])}
    return Exhibit(*evidence_spectrum(snapshot.main, **machine), known)


def exhibit_denoising(snapshot: Snapshot, recipe: Recipe) -> Denoising:
    """Paper A's method at work on the recording's first segment."""
    segment = resample(snapshot.main, snapshot.sample_rate, recipe.sample_rate)[:LONG_POINTS].astype(np.float64)
    imfs = decompose(segment, recipe.on_any_device().eemd)
    scores, waveforms = k_rho(imfs, segment), np.stack([segment, denoise(imfs, segment)])
    kept = tuple(np.argsort(-scores, kind="stable")[:KEPT_IMFS].tolist())
    return Denoising(recipe.sample_rate, imfs, scores, kept, waveforms, amplitude_spectrum(waveforms))
