"""What a page shows of one bearing."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from bearing_core.domain.event import Event
from bearing_core.domain.snapshot import Exhibit
from bearing_core.monitoring.findings import Findings
from bearing_core.monitoring.outlook import Outlook
from bearing_core.report.life_charts import health_chart, life_charts, trend_charts
from bearing_core.report.signal_charts import recording_charts


def describe_bearing(
    outlook: Outlook,
    exhibits: Mapping[str, Exhibit],
    *,
    events: Sequence[Event] = (),
    predicted: pd.DataFrame | None = None,
) -> dict[str, Any]:
    """A bearing's state and charts. `predicted` replaces the outlook's own time left."""
    history, state = outlook.history, outlook.state
    charts = [*trend_charts(history, events), *health_chart(history)] if len(history.life) > 1 else []
    predicted = outlook.time_left if predicted is None else predicted
    if predicted is not None and predicted["rul_seconds"].count() > 1:
        charts += life_charts(history, predicted)
    charts += recording_charts(exhibits, state.fault)
    return {"name": history.life.bearing.id, "state": state, "charts": charts, "events": events, "trained_on": False}


def describe_in_run(findings: Findings, name: str) -> dict[str, Any]:
    """Only a model that had not seen a finished life shows how well it could have been foreseen."""
    outlook, predicted = findings.outlooks[name], None
    if findings.rul and outlook.state.life == "failed":
        predicted = findings.rul.table[findings.rul.table["bearing"] == name]
    trained_on = predicted is not None and predicted.empty and outlook.state.status != "bad_data"
    return describe_bearing(outlook, findings.exhibits[name], predicted=predicted) | {"trained_on": trained_on}
