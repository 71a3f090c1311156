"""The report of a run or of a prediction: one HTML file that works offline."""

from collections import Counter

from bearing_core.diagnosis.verdict import Verdict
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Exhibit
from bearing_core.monitoring.advice import standing
from bearing_core.monitoring.findings import Findings, summarise_fleet
from bearing_core.report import papers, scores
from bearing_core.report.bearings import describe_bearing
from bearing_core.report.rendering import render
from bearing_core.report.signal_charts import denoising_charts, envelope_chart
from bearing_core.settings import flatten


def render_report(findings: Findings) -> bytes:
    """The fleet and each bearing that has exhibits; for a training run, also the scores and the method."""
    example = None
    if findings.denoising:
        name, label, denoising = findings.denoising
        example = {"bearing": name, "label": label.lower(), "charts": denoising_charts(denoising)}
    return render(
        "report.html",
        findings=findings,
        fleet=summarise_fleet(findings),
        states=findings.states,
        counts=Counter(map(standing, findings.states.values())),
        bearings=[describe_bearing(findings, name) for name in findings.exhibits],
        example=example,
        settings=flatten(findings.model.settings.model_dump(mode="json")),
        scores=scores,
        papers=papers,
    )


def render_recording(exhibit: Exhibit, bearing: Bearing, verdict: Verdict, *, points: int) -> bytes:
    """The report of `bearing diagnose`: the verdict, and the envelope spectrum that it was read from."""
    charts = envelope_chart({"Recording": exhibit}, verdict.fault)
    return render("recording.html", bearing=bearing, verdict=verdict, points=points, charts=charts)
