"""The report of a run or of a prediction: one HTML file that works offline."""

from collections import Counter

from bearing_core.diagnosis.verdict import Verdict
from bearing_core.domain.bearing import Bearing
from bearing_core.domain.snapshot import Exhibit
from bearing_core.monitoring.advice import standing
from bearing_core.monitoring.findings import Findings, summarise_fleet
from bearing_core.report import papers, scores
from bearing_core.report.bearings import describe_in_run
from bearing_core.report.plant import headline
from bearing_core.report.rendering import render
from bearing_core.report.signal_charts import denoising_charts, recording_charts
from bearing_core.settings import flatten


def render_report(findings: Findings) -> bytes:
    """The fleet and each bearing that has exhibits; for a training run, also the scores and the method."""
    example = None
    if findings.denoising:
        name, denoising = findings.denoising
        example = {"bearing": name, "label": "its newest", "charts": denoising_charts(denoising)}
    return render(
        "report.html",
        findings=findings,
        fleet=summarise_fleet(findings),
        states=findings.states,
        headline=headline(Counter(map(standing, findings.states.values()))),
        links={name: f"#bearing-{number}" for number, name in enumerate(findings.exhibits, 1)},
        newest=max(filter(None, (state.time for state in findings.states.values())), default=None),
        bearings=[describe_in_run(findings, name) for name in findings.exhibits],
        example=example,
        settings=flatten(findings.model.settings.model_dump(mode="json")),
        scores=scores,
        papers=papers,
    )


def render_recording(exhibit: Exhibit, bearing: Bearing, verdict: Verdict, *, points: int) -> bytes:
    """The report of `bearing diagnose`: the verdict, and the envelope spectrum that it was read from."""
    charts = recording_charts({"Recording": exhibit}, verdict.fault)
    return render("recording.html", bearing=bearing, verdict=verdict, points=points, charts=charts)
