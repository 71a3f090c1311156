"""Results as rows of text: the same words in the terminal, the Prefect UI and the report."""

from collections.abc import Mapping
from typing import Any

from bearing_core.domain.durations import duration, when
from bearing_core.domain.state import BearingState
from bearing_core.monitoring.advice import by_urgency

Row = dict[str, str]
NOTHING = "–"
BASELINES = {
    "constant": "Constant 0.5",
    "time_only": "Time since watch",
    "curve": "Regression alone",
    "network": "Network alone",
    "public": "Shipped model",
}
GRID_SCORES = {
    "log_time_error": "Log time error",
    "rmse": "RMSE",
    "mae": "MAE",
    "coverage": "Coverage",
    "network_log_time_error": "Network's log error",
    "network_rmse": "Network's RMSE",
    "diagnosis_accuracy": "Diagnosis accuracy",
}
SIMULATED = "Simulated data: this shows that the system works, not how accurate it is."


def number(value: float | None, digits: int = 3) -> str:
    return NOTHING if value is None else f"{value:.{digits}f}"


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.0%}"


def setting(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "none"
    return "not set" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def fleet_rows(states: Mapping[str, BearingState]) -> list[Row]:
    """One row a bearing, most urgent first."""
    return _without_empty_columns([{"Bearing": name, **state_row(states[name])} for name in by_urgency(states)])


def state_row(state: BearingState) -> Row:
    low, middle, high = (state.rul_low_seconds, state.rul_seconds, state.rul_high_seconds)
    is_timed = state.life == "running" and low is not None and middle is not None and high is not None
    basis = {"fleet_life": " (fleet life)", "public_lives": " (test rigs)"}.get(state.rul_basis or "", "")
    zone = f" (zone {state.iso_zone})" if state.iso_zone else ""
    start = (
        (state.alarm_time, state.alarm_snapshot)
        if state.severity == "alarm"
        else (state.watch_time, state.watch_snapshot)
    )
    return {
        "Status": status(state),
        "Health": number(state.health, 2),
        "Since": NOTHING if start[1] is None else when(*start),
        "Fault": f"hears {state.heard_from}" if state.heard_from else state.fault or NOTHING,
        "mm/s": number(state.velocity_mm_s, 1) + zone,
        "Time left": f"{duration(middle or 0)}{basis}" if is_timed else NOTHING,
        "80% interval": f"{duration(low or 0)} to {duration(high or 0)}" if is_timed else NOTHING,
        "Act by": when(state.act_by, None) if state.act_by else NOTHING,
        "Last heard": NOTHING if state.snapshot is None else when(state.time, state.snapshot),
    }


def status(state: BearingState) -> str:
    """The severity where there is one, and then what else a reader must know."""
    plain = state.status.replace("_", " ")
    if state.life == "running":
        words = [state.severity if state.severity in ("watch", "alarm") else plain, plain, "seen" * state.acknowledged]
        return ", ".join(dict.fromkeys(filter(None, words)))
    if state.status == "bad_data" or state.life != "failed":
        return plain if state.status == "bad_data" else {"none": "test recording", "removed": "removed"}[state.life]
    return {"alarm": "failed after alarm", "watch": "failed at watch", "ok": "failed unnoticed"}.get(
        state.severity or "", "failed, little history"
    )


def rul_row(scores: Mapping[str, Any]) -> Row:
    ratio = scores.get("interval_ratio")
    return {
        "RMSE": number(scores.get("rmse")),
        "MAE": number(scores.get("mae")),
        "Log time error": number(scores.get("log_time_error"), 2),
        "Coverage": percent(scores.get("coverage")),
        "High / low": NOTHING if ratio is None else f"{ratio:.1f} ×",
        "Interval score": number(scores.get("interval_score"), 2),
    }


def beside_baselines(scores: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The remaining-life scores of the model and of each baseline, by the name that readers see."""
    return {"This model": scores} | {BASELINES.get(name, name): each for name, each in scores["baselines"].items()}


def rul_rows(scores: Mapping[str, Any]) -> list[Row]:
    """The model beside its baselines."""
    return [{"Remaining life": name, **rul_row(each)} for name, each in beside_baselines(scores).items()]


def diagnosis_row(scores: Mapping[str, Any]) -> Row:
    names = {"Accuracy": "accuracy", "Precision": "precision", "Recall": "recall", "F1": "f1"}
    return {title: f"{scores[name]:.1%} ± {100 * scores['spread'][name]:.1f}" for title, name in names.items()}


def diagnosis_rows(scores: Mapping[str, Any]) -> list[Row]:
    """The stack beside its base learners and its baseline, with the spread over repeats."""
    models = {
        "Stack": scores,
        "Base learners": scores["base"],
        "Commonest class": scores["baselines"]["majority"],
    }
    return [{"Diagnosis": name, **diagnosis_row(each)} for name, each in models.items()]


def evidence_rows(evidence: Mapping[str, Mapping[str, float | None]]) -> list[Row]:
    return [
        {
            "Element": element,
            "Frequency, Hz": number(line["hz"], 1),
            "Height over the floor": number(line["ratio"], 1),
        }
        for element, line in evidence.items()
    ]


def leaderboard_rows(rows: list[Mapping[str, Any]]) -> list[Row]:
    """A grid's rows, best first, as mean ± standard deviation where seeds are pooled."""

    def cell(row: Mapping[str, Any], name: str) -> str:
        mean, spread = row.get(name), row.get(f"{name}_std")
        if name in ("coverage", "diagnosis_accuracy"):
            return percent(mean) + ("" if spread is None else f" ± {100 * spread:.0f}")
        return number(mean) + ("" if spread is None else f" ± {spread:.3f}")

    table = [
        {
            "Rank": str(row["rank"]),
            **{key: setting(value) for key, value in row["values"].items()},
            "Seeds": str(row["seeds"]) if row["seeds"] > 1 else NOTHING,
            **{title: cell(row, name) for name, title in GRID_SCORES.items()},
            "Error": row["error"] or NOTHING,
        }
        for row in rows
    ]
    return _without_empty_columns(table)


def _without_empty_columns(table: list[Row]) -> list[Row]:
    filled = [title for title in table[0] if any(row[title] != NOTHING for row in table)]
    return [{title: row[title] for title in filled} for row in table]
