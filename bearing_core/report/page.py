"""The report of a run or of a prediction: one HTML file that works offline."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from bearing_core.report import papers, scores
from bearing_core.report.bearings import describe_bearing, telling_recordings
from bearing_core.report.rendering import render
from bearing_core.report.signal_charts import denoising_charts
from bearing_core.report.wording import by_urgency
from bearing_core.results import Findings, summarise_fleet
from bearing_core.settings import flatten
from bearing_core.store.lives import LifePlan

# The fleet table lists every bearing. Charts for more than this many would make the page slow.
CHARTED_BEARINGS = 100


def render_report(findings: Findings, plans: Sequence[LifePlan]) -> bytes:
    """The fleet and each bearing; for a training run, also the scores and the method."""
    fleet = summarise_fleet(findings)
    by_name = {plan.bearing.id: plan for plan in plans}
    charted = [by_name[name] for name in by_urgency(fleet["bearings"])[:CHARTED_BEARINGS]]
    return render(
        "report.html",
        findings=findings,
        fleet=fleet,
        counts=Counter(
            state["status"] if state["life"] == "running" else state["life"] for state in fleet["bearings"].values()
        ),
        bearings=[describe_bearing(findings, plan) for plan in charted],
        example=_example(findings, charted) if findings.stages else None,
        settings=flatten(findings.model.settings.model_dump(mode="json")),
        scores=scores,
        papers=papers,
    )


def _example(findings: Findings, plans: Sequence[LifePlan]) -> dict[str, Any] | None:
    """The method at work on the most urgent bearing that has a waveform."""
    for plan in plans:
        outlook = findings.outlooks[plan.bearing.id]
        signals = telling_recordings(outlook.history, plan, outlook.state["fault"])
        if signals and plan.recipe and plan.bearing.sensor:
            label, signal = signals.popitem()
            charts = denoising_charts(signal, plan.bearing.sensor.sample_rate, plan.recipe)
            return {"bearing": plan.bearing.id, "label": label.lower(), "charts": charts}
    return None
