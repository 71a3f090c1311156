"""Charts of one recording: its waveform and spectra, its IMFs and its denoising."""

from collections.abc import Mapping

import numpy as np

from bearing_core.domain.snapshot import Denoising, Exhibit
from bearing_core.report.charts import BLACK, BLUE, GREY, ORANGE, RED, Chart, chart, line, marker, points, thinned

HARMONICS = 3
SHOWN_POINTS = 1024
SHAFT_ORDERS = (1, 2, 3, 4)
# From the newest recording to the oldest.
SPECTRUM_STYLES = ((BLUE, "solid"), (ORANGE, "solid"), (GREY, "dot"))
DASHES = {"outer": "dash", "inner": "dot", "ball": "dashdot", "cage": "longdash"}


def recording_charts(exhibits: Mapping[str, Exhibit], fault: str | None) -> list[Chart]:
    """The newest recording's waveform, and the velocity and envelope spectra of all, which come oldest first."""
    if not exhibits:
        return []
    label, newest = list(exhibits.items())[-1]
    ms = 1000 * np.arange(len(newest.waveform_g)) / newest.sample_rate
    waveform = [line(label, *thinned(ms, newest.waveform_g), BLUE, width=1, showlegend=True)]
    charts = [chart("Waveform", waveform, x="Time (ms)", y="Acceleration (g)")]
    if len(newest.velocity_hz):
        orders = (
            [marker(n * newest.shaft_hz, f"{n}×", colour=GREY, dash="dot") for n in SHAFT_ORDERS]
            if newest.shaft_hz
            else []
        )
        spectra = _spectra({name: (each.velocity_hz, each.velocity_mm_s) for name, each in exhibits.items()})
        note = "Vertical lines mark the shaft's speed and its harmonics." if orders else ""
        charts.append(
            chart("Velocity spectrum", spectra, x="Frequency (Hz)", y="RMS velocity (mm/s)", note=note, shapes=orders)
        )
    return charts + _envelope_chart({name: each for name, each in exhibits.items() if len(each.envelope_hz)}, fault)


def _spectra(spectra: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> list[Chart]:
    styles = zip(
        reversed(list(spectra)),
        SPECTRUM_STYLES[: len(spectra) - 1] + SPECTRUM_STYLES[-1 if len(spectra) > 1 else 0 :],
        strict=False,
    )
    return [
        line(name, *thinned(*spectra[name]), colour, dash=dash, width=1.2, showlegend=True)
        for name, (colour, dash) in styles
    ]


def _envelope_chart(exhibits: Mapping[str, Exhibit], fault: str | None) -> list[Chart]:
    """The marks and the floor are those of the recording with the highest line."""
    if not exhibits:
        return []
    shown = max(exhibits.values(), key=lambda each: (each.measured_hz is not None, each.envelope_g.max()))
    traces = _spectra({name: (each.envelope_hz, each.envelope_g) for name, each in exhibits.items()})
    step = max(len(shown.floor_g) // 100, 1)
    traces.append(line("Floor", shown.envelope_hz[::step].round(1), shown.floor_g[::step], BLACK, dash="dash", width=1))
    if shown.measured_hz:
        height = np.interp(shown.measured_hz, shown.envelope_hz, shown.envelope_g)
        traces.append(points(f"Measured: {shown.measured_hz:.1f} Hz", [shown.measured_hz], [height], RED, "diamond"))
    marks = [
        marker(n * hz, f"{n} × {element}".removeprefix("1 × "), colour=BLACK + "70", dash=DASHES[element])
        for element, hz in shown.fault_hz.items()
        for n in range(1, 1 + (HARMONICS if element == fault else 1))
    ]
    marks += [marker(shown.shaft_hz, "shaft", colour=GREY, dash="solid")] if shown.shaft_hz else []
    note = (
        "Vertical lines mark each element's fault frequency. Real lines may lie up to 3% off." if shown.fault_hz else ""
    )
    headroom = {
        "range": [0, 1.4 * max(float(each.envelope_g.max()) for each in exhibits.values())]
    }  # for the marks' labels
    return [
        chart(
            "Envelope spectrum",
            traces,
            x="Frequency (Hz)",
            y="Envelope amplitude (g)",
            note=note,
            shapes=marks,
            yaxis=headroom,
        )
    ]


def denoising_charts(denoising: Denoising) -> list[Chart]:
    """A segment's IMFs with their Kρ, and its waveform and spectrum before and after denoising."""
    imfs, scores, kept, count = denoising.imfs, denoising.k_rho, denoising.kept, denoising.imfs.shape[1]
    ms = (1000 * np.arange(count)[:SHOWN_POINTS] / denoising.sample_rate).round(3)
    hz = np.fft.rfftfreq(count, 1 / denoising.sample_rate)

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
