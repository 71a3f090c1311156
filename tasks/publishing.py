"""Turning a run's results into a model, a report and perhaps a champion."""

from bearing_core import filesystem
from bearing_core.recordings.dataset import DataFacts
from bearing_core.settings import PromotionSettings, Settings
from bearing_core.store.champions import Champion
from bearing_core.store.codec import to_json
from bearing_core.store.runs import SUMMARY, Summary, read_summary, run_folder
from tasks.fleet import Fleet, assessments, step


@step
def publish_run(
    fleet: Fleet,
    data: DataFacts,
    settings: Settings,
    stages: dict[str, str],
    seconds: dict[str, float],
    inputs_key: str,
) -> None:
    """Store the model, the tables, the report and last of all the summary."""
    from bearing_core.diagnosis.stack.results import Outcome
    from bearing_core.diagnosis.stack.scores import summarise
    from bearing_core.monitoring.findings import Findings, with_exhibits
    from bearing_core.monitoring.marks import with_marks
    from bearing_core.monitoring.outlook import as_of_newest, judge_together
    from bearing_core.report.page import render_report
    from bearing_core.report.papers import paper_files, paper_tables
    from bearing_core.report.picture import health_picture
    from bearing_core.retraining.results import assemble_model, summarise_run, table_files
    from bearing_core.rul.evaluation import RulResult
    from bearing_core.store.models import model_files

    folder = run_folder(fleet.store, fleet.run_id)
    if SUMMARY in folder.names():
        return  # Dask runs a dead worker's finished tasks again
    rul = fleet.scratch.load("rul", RulResult) if stages["rul"] == "done" else None
    diagnosis = None
    if stages["diagnosis"] == "done":
        diagnosis = summarise([fleet.scratch.load(f"outcome-{n}", Outcome) for n in range(settings.diagnosis.repeats)])
    assessed, plans = assessments(fleet), [fleet.plan(bearing) for bearing in range(fleet.size)]
    model = assemble_model(
        fleet.run_id,
        data,
        settings,
        plans,
        fingerprints=[each.fingerprint for each in assessed],
        rul=rul.model if rul else None,
        stack=diagnosis.stack if diagnosis else None,
    )
    outlooks = as_of_newest(judge_together([each.history for each in assessed], settings.health, model))
    outlooks = {plan.bearing.id: with_marks(outlooks[plan.bearing.id], plan.marks) for plan in plans}
    findings = Findings(data, model, outlooks, stages, rul, diagnosis, seconds)
    summary = summarise_run(
        findings, uri=folder.uri, computed=sum(each.computed for each in assessed), inputs_key=inputs_key
    )
    summary["paper_tables"] = paper_tables(summary, beside_papers=data.is_whole_xjtu_sy)
    pages = paper_files(summary["paper_tables"]) | {
        "report.html": render_report(with_exhibits(findings, fleet.store, plans)),
        "health.svg": health_picture(outlooks),
    }
    filesystem.write_folder(
        folder.uri, model_files(model) | table_files(findings) | pages | {SUMMARY: to_json(summary)}
    )


@step
def promote_model(fleet: Fleet, champion: Champion | None, settings: PromotionSettings) -> Summary:
    """Let the run challenge the champion, and record the decision in its summary."""
    from bearing_core.retraining.promotion import challenge

    summary = read_summary(fleet.store, fleet.run_id)
    decision = challenge(fleet.store, summary, champion, settings)
    summary["promoted"], summary["promotion_reason"] = decision.promoted, decision.reason
    run_folder(fleet.store, fleet.run_id).write_json(SUMMARY, summary)
    return summary
