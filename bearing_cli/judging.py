"""Commands that judge bearings at once, with no server and no cluster."""

from typing import Annotated, Any

from typer import Option

from bearing_cli.options import DEFAULT_STORE, Data, Json, Report, StoreUri, Workers
from bearing_cli.output import check_report, print_fleet, print_json, write_report


def predict(
    data: Data,
    model: Annotated[str | None, Option(metavar="ID", help="A run to use in place of the champion.")] = None,
    store: StoreUri = DEFAULT_STORE,
    workers: Workers = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """The state of each bearing at its newest snapshot, from the champion."""
    from bearing_core.monitoring.findings import Findings, summarise_fleet, with_exhibits
    from bearing_core.monitoring.fleet import open_fleet
    from bearing_core.monitoring.prediction import judge_fleet, load_model, plan_for
    from bearing_core.recordings.dataset import DataFacts

    check_report(report)
    dataset, predictor = open_fleet(data, store), load_model(store, model)
    chosen = predictor.model_for(dataset)
    plans = plan_for(predictor.store, chosen, dataset)
    findings = Findings(DataFacts.of(dataset), chosen, judge_fleet(predictor.store, chosen, plans, workers=workers))
    summary: dict[str, Any] = {"model": chosen.run_id, "model_dataset": chosen.dataset, **summarise_fleet(findings)}
    if report:
        from bearing_core.report.page import render_report

        summary["report"] = write_report(report, render_report(with_exhibits(findings, predictor.store, plans)))
    if as_json:
        print_json(summary)
        return
    print(f"Model {chosen.run_id}, trained on {chosen.dataset}")
    print_fleet(summary)
    if report:
        print(f"Report: {summary['report']}")
