"""Results as rows of text: the same words in the terminal, the Prefect UI and the report."""

from collections.abc import Mapping
from typing import Any

from bearing_core.domain.durations import duration
from bearing_core.domain.state import BearingState
from bearing_core.monitoring.advice import by_urgency

Row = dict[str, str]
NOTHING = "–"
BASELINES = {
    "constant": "Constant 0.5",
    "time_only": "Time since the alarm",
    "curve": "Curve alone",
    "network": "Network alone",
}
SIMULATED = "Simulated data: this shows that the system works, not how accurate it is."


def number(value: float | None, digits: int = 3) -> str:
    return NOTHING if value is None else f"{value:.{digits}f}"


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.0%}"


def fleet_rows(states: Mapping[str, BearingState]) -> list[Row]:
    """One row a bearing, most urgent first."""
    return _without_empty_columns([{"Bearing": name, **state_row(states[name])} for name in by_urgency(states)])


def state_row(state: BearingState) -> Row:
    alarm = state.alarm_time or state.alarm_snapshot
    low, high = state.rul_low_seconds, state.rul_high_seconds
    basis = " (fleet life)" if state.rul_basis == "fleet_life" else ""
    return {
        "Status": _status(state),
        "Health": number(state.health, 2),
        "Alarm at": NOTHING if alarm is None else str(alarm),
        "Fault": state.fault or NOTHING,
        "Time left": NOTHING if state.rul_seconds is None else duration(state.rul_seconds) + basis,
        "80% interval": NOTHING if low is None or high is None else f"{duration(low)} to {duration(high)}",
    }


def _status(state: BearingState) -> str:
    if state.life == "running" or state.status == "bad_data":
        return state.status.replace("_", " ")
    if state.life == "none":
        return "test recording"
    if state.status == "learning":
        return "failed, little history"
    return "failed, no alarm" if state.alarm_snapshot is None else "failed after alarm"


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
    """A grid's points, best first."""
    table = [
        {
            "Rank": str(row["rank"]),
            **{key: str(value) for key, value in row["values"].items()},
            "Log time error": number(row["log_time_error"]),
            "Diagnosis accuracy": percent(row["diagnosis_accuracy"]),
            "Error": row["error"] or NOTHING,
        }
        for row in rows
    ]
    return _without_empty_columns(table)


def _without_empty_columns(table: list[Row]) -> list[Row]:
    filled = [title for title in table[0] if any(row[title] != NOTHING for row in table)]
    return [{title: row[title] for title in filled} for row in table]
