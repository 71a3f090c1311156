"""What the report shows of each bearing, and the recordings that it reads for that."""

from contextlib import suppress
from typing import Any

import numpy as np

from bearing_core.errors import BadSnapshot
from bearing_core.life import History
from bearing_core.recordings.files import read_listed
from bearing_core.recordings.waveforms import read_waveform
from bearing_core.report.life_charts import health_charts, life_charts
from bearing_core.report.signal_charts import envelope_chart
from bearing_core.results import Findings
from bearing_core.store.lives import LifePlan


def describe_bearing(findings: Findings, plan: LifePlan) -> dict[str, Any]:
    """A bearing's state and charts."""
    name = plan.bearing.id
    outlook = findings.outlooks[name]
    history, state = outlook.history, outlook.state
    predicted, taught = outlook.time_left, False
    if findings.rul and plan.bearing.life == "failed":
        # Only a model that had not seen this life shows how well it could have been foreseen.
        predicted = findings.rul.table[findings.rul.table["bearing"] == name]
        taught = predicted.empty and state["status"] != "bad_data"
    charts = health_charts(history) if len(history.life) else []
    if predicted is not None and len(predicted) > 1:
        charts += life_charts(history, predicted)
    if signals := telling_recordings(history, plan, state["fault"]):
        charts += envelope_chart(signals, plan.bearing, state["fault"])
    return {"name": name, "state": state, "charts": charts, "taught": taught}


def telling_recordings(history: History, plan: LifePlan, fault: str | None) -> dict[str, np.ndarray]:
    """By label: a healthy recording and the one that shows the fault best; with no alarm, only the newest."""
    life, alarm = history.life, history.alarm_row
    running = np.flatnonzero(history.health["status"] != "stopped")
    if life.evidence is None or plan.bearing.sensor is None or len(running) == 0:
        return {}
    rows = {"Newest": running[-1]}
    if alarm is not None:
        before, after = running[running < alarm], running[running >= alarm]
        ratios = life.evidence.get(f"{fault}_ratio")
        clearest = after[-1] if ratios is None else after[ratios.iloc[after].fillna(0).argmax()]
        rows = {"Before the alarm": before[len(before) // 2]} if len(before) else {}
        rows["After the alarm"] = clearest
    files, signals = {file.snapshot: file for file in plan.files}, {}
    for label, row in rows.items():
        file = files[life.clock["snapshot"].iloc[row]]
        with suppress(BadSnapshot):  # it may have changed since its features were taken
            signals[f"{label} (snapshot {file.snapshot})"] = read_waveform(
                read_listed(file.uri, file.size), file.uri, plan.bearing.sensor
            )[0]
    return signals
