"""Charts of one recording: its envelope spectrum, its IMFs and its denoising."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bearing_core.diagnosis.evidence import evidence_spectrum, measure_evidence
from bearing_core.features.settings import LONG_POINTS, Recipe
from bearing_core.recordings.dataset import Bearing
from bearing_core.report.charts import BLACK, BLUE, GREY, Chart, chart, line, marker, peaks

HARMONICS = 3
SHOWN_POINTS = 1024
DASHES = {"outer": "dash", "inner": "dot", "ball": "dashdot", "cage": "longdash"}


def envelope_chart(signals: Mapping[str, np.ndarray], bearing: Bearing, fault: str | None) -> list[Chart]:
    """Envelope spectra of an earlier and a later recording, or of one, with the later one's fault frequencies."""
    assert bearing.sensor is not None
    machine: dict[str, Any] = {
        "sample_rate": bearing.sensor.sample_rate,
        "rpm": bearing.rpm,
        "geometry": bearing.geometry,
    }
    traces, highest = [], 0.0
    for name, (colour, dash) in zip(reversed(list(signals)), ((BLUE, "solid"), (GREY, "dot")), strict=False):
        hz, amplitude = evidence_spectrum(signals[name], **machine)
        if len(hz):
            traces.append(line(name, *peaks(hz, amplitude), colour, dash=dash, showlegend=True))
            highest = max(highest, float(amplitude.max()))
    if not traces:
        return []
    evidence = measure_evidence(list(signals.values())[-1], **machine)
    marks = [
        marker(n * evidence[f"{element}_hz"], f"{n} × {element}".removeprefix("1 × "), colour=BLACK + "70", dash=dash)
        for element, dash in DASHES.items()
        for n in range(1, 1 + (HARMONICS if element == fault else 1))
        if np.isfinite(evidence[f"{element}_hz"])
    ]
    note = "Vertical lines mark each element's fault frequency. Real lines may lie up to 3% off." if marks else ""
    headroom = {"range": [0, 1.4 * highest]}  # for the marks' labels
    axes = {"x": "Frequency (Hz)", "y": "Envelope amplitude (g)"}
    return [chart("Envelope spectrum", traces, note=note, shapes=marks, yaxis=headroom, **axes)]


def denoising_charts(signal: np.ndarray, sample_rate: float, recipe: Recipe) -> list[Chart]:
    """A recording's first segment: its IMFs with their Kρ, and its waveform and spectrum before and after denoising."""
    from bearing_core.features.snapshot import amplitude_spectrum, decompose, resample
    from bearing_core.signals.selection import KEPT_IMFS, denoise, k_rho

    segment = resample(signal, sample_rate, recipe.sample_rate)[:LONG_POINTS].astype(np.float64)
    imfs = decompose(segment, recipe.on_any_device())
    scores, denoised = k_rho(imfs, segment), denoise(imfs, segment)
    kept = np.argsort(-scores, kind="stable")[:KEPT_IMFS]
    ms = (1000 * np.arange(len(segment))[:SHOWN_POINTS] / recipe.sample_rate).round(3)
    hz = np.fft.rfftfreq(len(segment), 1 / recipe.sample_rate)

    shown = imfs[:, :SHOWN_POINTS]
    heights = 2.2 * np.abs(shown).max(axis=1, keepdims=True)
    stacked = shown / np.where(heights > 0, heights, 1) - np.arange(len(imfs))[:, None]
    traces = [line(f"IMF {n + 1}", ms, row, BLUE if n in kept else GREY, width=1) for n, row in enumerate(stacked)]
    labels = [f"{n + 1}: Kρ {score:.2f}{' kept' if n in kept else ''}" for n, score in enumerate(scores)]
    rows = {"tickvals": [-n for n in range(len(imfs))], "ticktext": labels, "zeroline": False}

    def before_and_after(x: np.ndarray, before: np.ndarray, after: np.ndarray) -> list[Chart]:
        return [
            line("Recorded (wide)", x, before, GREY + "90", width=2.5),
            line("Denoised (thin)", x, after, BLUE, width=1),
        ]

    return [
        chart(
            "IMFs, and the three that Kρ keeps",
            traces,
            x="Time (ms)",
            y="IMF (each to its own scale)",
            yaxis=rows,
            showlegend=False,
            height=460,
        ),
        chart(
            "Waveform",
            before_and_after(ms, segment[:SHOWN_POINTS], denoised[:SHOWN_POINTS]),
            x="Time (ms)",
            y="Acceleration (g)",
        ),
        chart(
            "Spectrum",
            before_and_after(hz, amplitude_spectrum(segment), amplitude_spectrum(denoised)),
            x="Frequency (Hz)",
            y="Amplitude (g)",
        ),
    ]
