"""One bearing's health and time left, over its life."""

from typing import Any

import pandas as pd

from bearing_core.domain.durations import time_unit
from bearing_core.domain.life import History
from bearing_core.report.charts import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Chart,
    band,
    chart,
    line,
    marker,
    spread_rows,
)

LOG_AXIS = {"type": "log", "dtick": "D2"}


def health_charts(history: History) -> list[Chart]:
    """The two indices and their fusion with its control limits, and the level that gates the alarm."""
    rows = spread_rows(len(history.life), keep=history.alarm_row)
    x, axis = _time_axis(history, rows)
    health = history.health.iloc[rows]
    indices = [
        line("Control limits", x, health["lower_limit"], GREY, dash="dashdot", width=1),
        line("Control limits", x, health["upper_limit"].clip(upper=1), GREY, dash="dashdot", width=1, showlegend=False),
        line("HMM", x, health["health_hmm"], ORANGE, dash="dot"),
        line("Mahalanobis", x, health["health_mahalanobis"], GREEN, dash="dash"),
        line("Fused", x, health["health"], BLUE, width=2.5),
    ]
    level = [line("Level", x, health["relative_level"], BLUE, mode="lines+markers" if len(x) < 15 else "lines")]
    drawn = [
        (
            health["health"],
            chart(
                "Health",
                indices,
                y="Index (1 is healthy)",
                yaxis={"range": [-0.03, 1.25], "tickvals": [0, 0.25, 0.5, 0.75, 1]},
                **axis,
            ),
        ),
        (
            health["relative_level"],
            chart("Vibration level", level, y="Times its baseline", yaxis=LOG_AXIS, **axis),
        ),
    ]
    return [each for series, each in drawn if series.count() > 1]


def life_charts(history: History, predicted: pd.DataFrame) -> list[Chart]:
    """Time left with its interval and, from the alarm on, the life fraction; beside the truth where it is known."""
    rows = spread_rows(len(history.life), keep=history.alarm_row)
    x, axis = _time_axis(history, rows)
    table = predicted.iloc[rows]
    unit, length = time_unit(table["rul_seconds"].median())
    seconds = table.filter(like="seconds")
    left = seconds.where(seconds > 0) / length
    times = [
        *band("80% interval", x, left["rul_low_seconds"], left["rul_high_seconds"], BLUE),
        line("Predicted", x, left["rul_seconds"], BLUE, width=2),
    ]
    degraded = table["life_fraction"].notna().to_numpy()
    fractions = [line("Predicted", x[degraded], table["life_fraction"][degraded], BLUE, width=2)]
    if "rul_seconds_true" in left and left["rul_seconds_true"].count():
        times.append(line("True", x, left["rul_seconds_true"], BLACK, dash="dash"))
        fractions.append(line("True", x[degraded], table["life_fraction_true"][degraded], BLACK, dash="dash"))
    note = "Before the alarm, time left comes from the fleet's lifetimes alone."
    charts = [chart("Time left", times, y=f"Time left ({unit})", note=note, yaxis=LOG_AXIS, **axis)]
    if degraded.sum() > 1:
        scale = {"range": [-0.03, 1.05]}
        charts.append(
            chart("Life left after the alarm", fractions, x=axis["x"], y="Fraction (0 is failure)", yaxis=scale)
        )
    return charts


def _time_axis(history: History, rows: Any) -> tuple[Any, dict[str, Any]]:
    """The x values of `rows`, and the chart options that title the axis and mark the alarm."""
    clock = history.life.clock
    column, title = ("time", "Time") if "time" in clock else ("snapshot", "Snapshot (number)")
    alarm = [] if history.alarm_row is None else [marker(clock[column].tolist()[history.alarm_row], "alarm")]
    return clock[column].to_numpy()[rows], {"x": title, "shapes": alarm}
