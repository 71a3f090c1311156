"""Charts of one recording: its envelope spectrum, its IMFs and its denoising."""

from collections.abc import Mapping

import numpy as np

from bearing_core.domain.snapshot import Denoising, Exhibit
from bearing_core.report.charts import BLACK, BLUE, GREY, Chart, chart, line, marker, peaks

HARMONICS = 3
SHOWN_POINTS = 1024
DASHES = {"outer": "dash", "inner": "dot", "ball": "dashdot", "cage": "longdash"}


def envelope_chart(exhibits: Mapping[str, Exhibit], fault: str | None) -> list[Chart]:
    """Envelope spectra of an earlier and a later recording, or of one, with the later one's fault frequencies."""
    traces, highest = [], 0.0
    for name, (colour, dash) in zip(reversed(list(exhibits)), ((BLUE, "solid"), (GREY, "dot")), strict=False):
        hz, amplitude = exhibits[name].envelope_hz, exhibits[name].envelope_g
        if len(hz):
            traces.append(line(name, *peaks(hz, amplitude), colour, dash=dash, showlegend=True))
            highest = max(highest, float(amplitude.max()))
    if not traces:
        return []
    marks = [
        marker(n * hz, f"{n} × {element}".removeprefix("1 × "), colour=BLACK + "70", dash=DASHES[element])
        for element, hz in list(exhibits.values())[-1].fault_hz.items()
        for n in range(1, 1 + (HARMONICS if element == fault else 1))
    ]
    note = "Vertical lines mark each element's fault frequency. Real lines may lie up to 3% off." if marks else ""
    headroom = {"range": [0, 1.4 * highest]}  # for the marks' labels
    axes = {"x": "Frequency (Hz)", "y": "Envelope amplitude (g)"}
    return [chart("Envelope spectrum", traces, note=note, shapes=marks, yaxis=headroom, **axes)]


def denoising_charts(denoising: Denoising) -> list[Chart]:
    """A segment's IMFs with their Kρ, and its waveform and spectrum before and after denoising."""
    imfs, scores, kept, points = denoising.imfs, denoising.k_rho, denoising.kept, denoising.imfs.shape[1]
    ms = (1000 * np.arange(points)[:SHOWN_POINTS] / denoising.sample_rate).round(3)
    hz = np.fft.rfftfreq(points, 1 / denoising.sample_rate)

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
            before_and_after(ms, *denoising.waveforms[:, :SHOWN_POINTS]),
            x="Time (ms)",
            y="Acceleration (g)",
        ),
        chart(
            "Spectrum",
            before_and_after(hz, *denoising.spectra),
            x="Frequency (Hz)",
            y="Amplitude (g)",
        ),
    ]
