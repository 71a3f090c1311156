"""The papers' tables, filled by a run. The papers' own figures are shown only beside a run on all of XJTU-SY."""

from collections.abc import Mapping
from typing import Any

from bearing_core.report.formats import FORMATS, SUFFIXES
from bearing_core.report.wording import NOTHING, Row, number

METHODS = ("RNN", "LSTM", "BiLSTM", "EEMD-BiLSTM")
# Paper A, Table 4, as printed: RMSE and MAE of each method in turn.
_LIFE_ERRORS = {
    "Bearing1_3": (0.374, 0.373, 0.120, 0.163, 0.176, 0.144, 0.086, 0.134),
    "Bearing1_4": (0.326, 0.366, 0.115, 0.191, 0.096, 0.139, 0.078, 0.126),
    "Bearing1_5": (0.431, 0.341, 0.198, 0.213, 0.163, 0.193, 0.172, 0.904),
    "Bearing2_3": (0.493, 0.395, 0.301, 0.351, 0.230, 0.267, 0.201, 0.341),
    "Bearing2_4": (0.364, 0.377, 0.183, 0.288, 0.193, 0.291, 0.096, 0.149),
    "Bearing2_5": (0.391, 0.367, 0.221, 0.237, 0.281, 0.346, 0.095, 0.146),
    "Bearing3_3": (0.431, 0.485, 0.519, 0.349, 0.633, 0.693, 0.155, 0.192),
    "Bearing3_4": (0.406, 0.467, 0.291, 0.316, 0.257, 0.379, 0.139, 0.183),
    "Bearing3_5": (0.382, 0.468, 0.214, 0.260, 0.176, 0.176, 0.103, 0.144),
    "Mean": (0.399, 0.404, 0.240, 0.263, 0.245, 0.292, 0.125, 0.257),
}
# Paper B: accuracy over 50 repeats.
BASE_ACCURACY, STACK_ACCURACY = 0.9795, 0.9961


def life_errors(bearing: str, method: str) -> tuple[float, float] | None:
    """Paper A's RMSE and MAE."""
    if bearing not in _LIFE_ERRORS or method not in METHODS:
        return None
    column = 2 * METHODS.index(method)
    return _LIFE_ERRORS[bearing][column], _LIFE_ERRORS[bearing][column + 1]


def paper_tables(summary: Mapping[str, Any], *, beside_papers: bool) -> dict[str, dict[str, Any]]:
    """The `title` and `rows` of paper A's Table 4 and paper B's Table 6, for those experiments that the run made."""
    tables, data = {}, summary["dataset"] + " (simulated)" * summary["simulated"]
    if (rul := summary["rul"]) and "comparison" in rul:
        title = f"Paper A's Table 4 on {data}: error of the life fraction"
        tables["paper-a"] = {"title": title, "rows": _life_rows(rul, beside_papers)}
    if (diagnosis := summary["diagnosis"]) and summary["settings"]["diagnosis"]["split"] == "random":
        title = f"Paper B's Table 6 on {data}: percent, as mean and deviation over {diagnosis['repeats']} repeat(s)"
        tables["paper-b"] = {"title": title, "rows": _diagnosis_rows(diagnosis, beside_papers)}
    return tables


def paper_files(tables: Mapping[str, Mapping[str, Any]]) -> dict[str, bytes]:
    """Each table in each format, by its path within the run."""
    return {
        f"tables/{name}.{SUFFIXES[kind]}": write(table["rows"], table["title"]).encode()
        for name, table in tables.items()
        for kind, write in FORMATS.items()
    }


def _life_rows(scores: Mapping[str, Any], beside_paper: bool) -> list[Row]:
    methods = scores["comparison"] | {"Constant": scores["baselines"]["constant"]}

    def row(label: str, errors: Mapping[str, Mapping[str, float | None]]) -> Row:
        cells = {
            f"{method} {name.upper()}": number(errors[method].get(name))
            for method in methods
            for name in ("rmse", "mae")
        }
        return {"Bearing": label, **cells}

    rows = [
        row(bearing, {method: each["bearings"].get(bearing, {}) for method, each in methods.items()})
        for bearing in scores["bearings"]
    ]
    rows.append(row("Mean", methods))
    if beside_paper:
        printed = {each: dict(zip(("rmse", "mae"), life_errors("Mean", each) or (), strict=False)) for each in methods}
        rows.append(row("Mean in the paper", printed))
    return rows


def _diagnosis_rows(scores: Mapping[str, Any], beside_paper: bool) -> list[Row]:
    models = {
        "Base learners": (scores["base"], BASE_ACCURACY),
        "Stack": (scores, STACK_ACCURACY),
        "Commonest class": (scores["baselines"]["majority"], None),
    }
    rows = []
    for label, (own, printed) in models.items():
        row = {"Model": label}
        for name in ("Accuracy", "Precision", "Recall", "F1"):
            row |= {name: f"{100 * own[name.lower()]:.2f}", f"{name} SD": f"{100 * own['spread'][name.lower()]:.2f}"}
        if beside_paper:
            row["Accuracy in the paper"] = f"{100 * printed:.2f}" if printed else NOTHING
        rows.append(row)
    return rows
