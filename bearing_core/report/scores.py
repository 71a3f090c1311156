"""The report's tables and charts of scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bearing_core.diagnosis.stack.results import DiagnosisResult
from bearing_core.report import papers
from bearing_core.report.charts import BLACK, BLUE, GREEN, ORANGE, PURPLE, RED, Chart, chart, marker, points
from bearing_core.report.wording import (
    BASELINES,
    NOTHING,
    Row,
    beside_baselines,
    diagnosis_row,
    number,
    percent,
    rul_row,
)

CLASS_STYLES = (
    (BLUE, "circle"),
    (ORANGE, "square"),
    (GREEN, "diamond"),
    (PURPLE, "triangle-up"),
    (RED, "x"),
    (BLACK, "cross"),
)


def rul_by_bearing(scores: Mapping[str, Any]) -> list[Row]:
    """Each held-out life's scores, with its spread over seeds and its baselines' RMSE."""
    rows = []
    for name, own in scores["bearings"].items():
        spread = scores["seeds"]["bearings"].get(name, {}).get("rmse")
        rmse = (
            "missed"
            if own["rmse"] is None
            else number(own["rmse"]) + (f" ± {spread:.3f}" if spread is not None else "")
        )
        baselines = {
            f"RMSE: {BASELINES.get(label, label).lower()}": number(each["bearings"].get(name, {}).get("rmse"))
            for label, each in scores["baselines"].items()
        }
        rows.append({"Bearing": name, **rul_row(own), "RMSE": rmse, **baselines})
    return rows


def halfway_rows(scores: Mapping[str, Any]) -> list[Row]:
    """The scores that are taken half way through the last episode."""
    return [
        {
            "Half way to failure": name,
            "Within ±20% (α-λ)": percent(each["alpha_lambda"]),
            "Late": percent(each["late_share"]),
            "PHM 2012 score": number(each["phm_score"], 2),
        }
        for name, each in beside_baselines(scores).items()
        if "alpha_lambda" in each
    ]


def comparison_rows(scores: Mapping[str, Any], *, beside_paper: bool) -> list[Row]:
    """Paper A's comparison, as RMSE / MAE by test bearing."""

    def cell(ours: Mapping[str, Any], theirs: tuple[float, float] | None) -> str:
        text = NOTHING if ours.get("rmse") is None else f"{ours['rmse']:.3f} / {ours['mae']:.3f}"
        return f"{text} (paper: {theirs[0]:.3f} / {theirs[1]:.3f})" if theirs and beside_paper else text

    methods = scores.get("comparison", {})
    rows = [
        {"RMSE / MAE": name}
        | {
            label: cell(each["bearings"].get(name, {}), papers.life_errors(name, label))
            for label, each in methods.items()
        }
        for name in scores["bearings"]
    ]
    means = {label: cell(each, papers.life_errors("Mean", label)) for label, each in methods.items()}
    return [*rows, {"RMSE / MAE": "Mean", **means}] if methods else []


def setting_rows(scores: Mapping[str, Any]) -> list[Row]:
    """Each base learner's setting, averaged over its folds."""
    return [
        {"States × Gaussians": name.replace("x", " × "), **diagnosis_row(each)}
        for name, each in scores["settings"].items()
    ]


def diagnosis_by_bearing(scores: Mapping[str, Any]) -> list[Row]:
    return [{"Test bearing": name, "Accuracy": percent(accuracy)} for name, accuracy in scores["per_bearing"].items()]


def likelihood_chart(diagnosis: DiagnosisResult) -> Chart:
    """Test inputs in groups by their true class. The right class's marker should be the highest."""
    table = diagnosis.likelihoods
    inputs = np.arange(1, len(table) + 1)
    classes = table.columns.drop(["bearing", "label"])
    traces = [
        points(f"{name} HMMs", inputs, table[name], *style) for name, style in zip(classes, CLASS_STYLES, strict=False)
    ]
    groups = table.groupby("label").indices
    ticks = {
        "tickvals": [float(rows.mean()) + 1 for rows in groups.values()],
        "ticktext": list(groups),
        "showgrid": False,
    }
    return chart(
        "Class log-likelihoods",
        traces,
        x="Test inputs, grouped by their true class",
        y="Log-likelihood (nats)",
        note="The true class's marker should be on top in each group.",
        xaxis=ticks,
        shapes=[marker(float(rows[0]) + 0.5, colour=BLACK, dash="solid") for rows in groups.values() if rows[0]],
    )
