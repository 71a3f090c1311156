"""What the report shows of each bearing."""

from typing import Any

from bearing_core.monitoring.findings import Findings
from bearing_core.report.life_charts import health_charts, life_charts
from bearing_core.report.signal_charts import envelope_chart


def describe_bearing(findings: Findings, name: str) -> dict[str, Any]:
    """A bearing's state and charts."""
    outlook = findings.outlooks[name]
    history, state = outlook.history, outlook.state
    predicted, trained_on = outlook.time_left, False
    if findings.rul and state.life == "failed":
        # Only a model that had not seen this life shows how well it could have been foreseen.
        predicted = findings.rul.table[findings.rul.table["bearing"] == name]
        trained_on = predicted.empty and state.status != "bad_data"
    charts = health_charts(history) if len(history.life) else []
    if predicted is not None and len(predicted) > 1:
        charts += life_charts(history, predicted)
    charts += envelope_chart(findings.exhibits[name], state.fault)
    return {"name": name, "state": state, "charts": charts, "trained_on": trained_on}
