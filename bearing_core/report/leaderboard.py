"""A grid's page: the leaderboard, and the score against each setting."""

from collections.abc import Mapping
from html import escape
from typing import Any

from bearing_core.report.charts import BLUE, RED, chart, points
from bearing_core.report.rendering import render
from bearing_core.report.wording import setting


def render_leaderboard(summary: Mapping[str, Any]) -> bytes:
    """One chart for each setting that varies, with a mark for each point."""
    rows = [row for row in summary["leaderboard"] if row["error"] is None]
    score, title = "log_time_error", "Log time error (lower is better)"
    if rows[0][score] is None:
        score, title = "diagnosis_accuracy", "Diagnosis accuracy (higher is better)"
    rows = [row for row in rows if row[score] is not None]
    charts = []
    for key in rows[0]["values"]:
        x, y = [escape(setting(row["values"][key])) for row in rows], [row[score] for row in rows]
        listed = list(dict.fromkeys(value for _, value in sorted(zip((row["point"] for row in rows), x, strict=True))))
        traces = [
            points("Other points", x[1:], y[1:], BLUE + "90", "circle"),
            points("Best", x[:1], y[:1], RED, "star"),
        ]
        charts.append(chart(key, traces, x=key, y=title, xaxis={"type": "category", "categoryarray": listed}))
    return render("leaderboard.html", summary=summary, charts=charts)
