"""One bearing's indicators, health and time left, over its life."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bearing_core.domain.durations import time_unit
from bearing_core.domain.event import MARKS, Event
from bearing_core.domain.life import History
from bearing_core.health.indicators import SHAPE, indicators_of
from bearing_core.health.limits import limits_of
from bearing_core.report.charts import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    Chart,
    band,
    chart,
    extreme_rows,
    line,
    log_axis,
    marker,
)

LINE_STYLES = ((BLUE, "solid"), (GREEN, "dash"), (PURPLE, "dashdot"), (BLACK, "dot"), (GREY, "longdash"))
# Rows before a confirmation that are always drawn: they are what raised it.
RAISING_ROWS = 16
MOST_LIMIT_CHARTS = 4


def trend_charts(history: History, events: Sequence[Event]) -> list[Chart]:
    """As recorded: the levels with the main one's thresholds, what has limits, impulsiveness, and the speed."""
    life, health, indicators = history.life, history.health, indicators_of(history.life)
    unit = "g" if life.bearing.sensor and life.bearing.sensor.calibrated else "as recorded"
    is_running = np.isin(np.arange(len(life)), history.running)

    def draw(title: str, y: str, table: pd.DataFrame, bounds: dict[tuple[str, str, str], Any], note: str = "") -> Chart:
        table = table.iloc[:, : len(LINE_STYLES)]
        columns = {name: np.where(is_running | (name == "rpm"), column, np.nan) for name, column in table.items()}
        rows = _rows(history, list(columns.values()))
        x, axis = _time_axis(history, rows, events)
        shown = {"mode": "lines+markers", "marker": {"size": 3}} if len(rows) < 100 or not is_running.all() else {}
        traces = [
            line(str(name), x, values[rows], colour, dash=dash, width=1.2, **shown)
            for (name, values), (colour, dash) in zip(columns.items(), LINE_STYLES, strict=False)
        ]
        drawn = {style: np.broadcast_to(values, len(life))[rows] for style, values in bounds.items()}
        traces += [
            line(name, x, values, colour, dash=dash, width=1.2, connectgaps=True)
            for (name, colour, dash), values in drawn.items()
        ]
        yaxis = log_axis(*(values[rows] for values in columns.values()), *drawn.values())
        return chart(title, traces, y=y, yaxis=yaxis, note=note, showlegend=True, **axis)

    main = life.levels.columns[0]
    thresholds = {
        ("Baseline", GREY, "dot"): health["baseline"],
        ("Watch", ORANGE, "dash"): health["watch_level"],
        ("Alarm", RED, "dash"): health["alarm_level"],
    }
    note = f"The baseline and thresholds are those of {main}; each indicator has its own. Stops are left out."
    charts = [
        draw(
            "Vibration level",
            f"RMS ({unit})" if life.bearing.sensor else "Level (as recorded)",
            life.levels,
            thresholds,
            note,
        )
    ]
    limits = pd.DataFrame(
        [{"name": each.name, "bounds": (each.watch, each.alarm)} for each in limits_of(life)],
        columns=["name", "bounds"],
    )
    for (watch, alarm), group in list(limits.groupby("bounds", sort=False))[:MOST_LIMIT_CHARTS]:
        is_velocity, table = group["name"].isin(life.velocity_columns).all(), life.features[group["name"]]
        if table.count().any():
            bounds = {("Watch limit", ORANGE, "dash"): watch, ("Alarm limit", RED, "dash"): alarm}
            charts.append(
                draw(
                    "Velocity" if is_velocity else table.columns[0],
                    "RMS (mm/s)" if is_velocity else "As recorded",
                    table,
                    bounds,
                )
            )
    if shapes := [
        name for name, kind in zip(indicators.names, indicators.traits["kind"], strict=True) if kind == SHAPE
    ]:
        charts.append(draw("Impulsiveness", "As recorded", life.features[shapes], {}))
    if "rpm" in life.conditions and life.conditions["rpm"].nunique() > 1:
        charts.append(draw("Speed", "rpm", life.conditions[["rpm"]], {}))
    return charts


def health_chart(history: History) -> list[Chart]:
    """Health, beside the papers' two indices and their fusion where there are any."""
    health = history.health
    if health["health"].count() < 2:
        return []
    rows = _rows(history, [health["health"]])
    x, axis = _time_axis(history, rows)
    styles = {
        "lower_limit": ("Control limit", GREY, "dashdot"),
        "health_hmm": ("HMM", ORANGE, "dot"),
        "health_mahalanobis": ("Mahalanobis", GREEN, "dash"),
        "health_fused": ("Fused", PURPLE, "solid"),
    }
    traces = [
        line(name, x, health[column].to_numpy()[rows], colour, dash=dash, width=1)
        for column, (name, colour, dash) in styles.items()
        if health[column].count()
    ]
    traces.append(line("Health", x, health["health"].to_numpy()[rows], BLUE, width=2.5))
    return [chart("Health", traces, y="1 is as its baseline", yaxis={"range": [-0.03, 1.05], "dtick": 0.25}, **axis)]


def life_charts(history: History, predicted: pd.DataFrame) -> list[Chart]:
    """Time left with its interval and, in an episode, the life fraction; beside the truth where it is known."""
    rows = _rows(history, [predicted["rul_seconds"], predicted["life_fraction"]])
    x, axis = _time_axis(history, rows)
    table = predicted.iloc[rows]
    unit, length = time_unit(table["rul_seconds"].median())
    seconds = table.filter(like="rul_").filter(like="seconds")
    left = seconds.where(seconds > 0) / length
    times = [
        *band("80% interval", x, left["rul_low_seconds"], left["rul_high_seconds"], BLUE),
        line("Predicted", x, left["rul_seconds"], BLUE, width=2),
    ]
    is_known = "rul_seconds_true" in left and left["rul_seconds_true"].count() > 0
    times += [line("True", x, left["rul_seconds_true"], BLACK, dash="dash")] if is_known else []
    charts = [chart("Time left", times, y=f"Time left ({unit})", yaxis=log_axis(left), **axis)]
    degraded = table["life_fraction"].notna().to_numpy()
    if is_known and degraded.sum() > 1:
        fractions = [
            line("Predicted", x[degraded], table["life_fraction"][degraded], BLUE, width=2),
            line("True", x[degraded], table["life_fraction_true"][degraded], BLACK, dash="dash"),
        ]
        charts.append(
            chart(
                "Life left in the episode",
                fractions,
                x=axis["x"],
                y="Fraction (0 is failure)",
                yaxis={"range": [-0.03, 1.05]},
            )
        )
    return charts


def _rows(history: History, series: Sequence[Any]) -> np.ndarray:
    raised = [row + np.arange(-RAISING_ROWS, 2) for row in (history.watch_row, history.alarm_row) if row is not None]
    return extreme_rows(series, stretches=150 // len(series), keep=np.concatenate([[], *raised]))


def _time_axis(history: History, rows: np.ndarray, events: Sequence[Event] = ()) -> tuple[np.ndarray, dict[str, Any]]:
    """The x values of `rows`, and the chart options that title the axis and mark the severities and marks."""
    clock = history.life.clock
    column, title = ("time", "Time") if "time" in clock else ("snapshot", "Snapshot (number)")
    raised = {history.watch_row: ("watch", ORANGE), history.alarm_row: ("alarm", RED)}
    shapes = [
        marker(clock[column].iloc[[row]].tolist()[0], label, colour=colour)
        for row, (label, colour) in raised.items()
        if row is not None
    ]
    for event in events:
        at = event.snapshot_time if column == "time" else event.snapshot
        if (
            event.kind in (*MARKS, "fault", "worse", "recovered")
            and at is not None
            and (event.moment or 0) >= history.life.moments[0]
        ):
            shapes.append(marker(at, event.kind, colour=GREY, dash="dot", is_low=True))
    return clock[column].iloc[rows].to_numpy(), {"x": title, "shapes": shapes}
