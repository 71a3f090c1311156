"""Results as rows of text: the same words in the terminal, the Prefect UI and the report."""

import math
from collections.abc import Mapping
from typing import Any

Row = dict[str, str]
NOTHING = "–"
TIME_UNITS = (("years", 365.25 * 86400), ("days", 86400.0), ("h", 3600.0), ("min", 60.0), ("s", 1.0))
# Those that need a decision come first, then those about which little is known.
URGENCY = ("alarm", "fault", "bad_data", "failed", "stopped", "learning", "healthy")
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


def time_unit(seconds: float) -> tuple[str, float]:
    """The largest unit of which there are two or more, and its length in seconds."""
    return next((unit for unit in TIME_UNITS if seconds >= 2 * unit[1]), TIME_UNITS[-1])


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    name, length = time_unit(seconds)
    return f"{seconds / length:.{1 if seconds < 10 * length and length > 1 else 0}f} {name}"


def is_faulty(state: Mapping[str, Any]) -> bool:
    return state["fault"] not in (None, "normal", "uncertain")


def by_urgency(states: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The bearings' ids, with the one that most needs attention first."""

    def urgency(name: str) -> tuple[float, ...]:
        state = states[name]
        status = "alarm" if state["alarm_snapshot"] is not None else "fault" if is_faulty(state) else state["status"]
        unknown_last = [math.inf if state[key] is None else state[key] for key in ("rul_low_seconds", "health")]
        return (URGENCY.index("failed" if state["life"] == "failed" else status), *unknown_last)

    return sorted(states, key=urgency)


def fleet_rows(states: Mapping[str, Mapping[str, Any]]) -> list[Row]:
    """One row a bearing, most urgent first."""
    return _without_empty_columns([{"Bearing": name, **state_row(states[name])} for name in by_urgency(states)])


def state_row(state: Mapping[str, Any]) -> Row:
    alarm = state["alarm_time"] or state["alarm_snapshot"]
    low, high = state["rul_low_seconds"], state["rul_high_seconds"]
    basis = " (fleet life)" if state["rul_basis"] == "fleet_life" else ""
    return {
        "Status": _status(state),
        "Health": number(state["health"], 2),
        "Alarm at": NOTHING if alarm is None else str(alarm),
        "Fault": state["fault"] or NOTHING,
        "Time left": duration(state["rul_seconds"]) + basis,
        "80% interval": NOTHING if low is None else f"{duration(low)} to {duration(high)}",
    }


def _status(state: Mapping[str, Any]) -> str:
    if state["life"] == "running" or state["status"] == "bad_data":
        return state["status"].replace("_", " ")
    if state["life"] == "none":
        return "test recording"
    if state["status"] == "learning":
        return "failed, little history"
    return "failed, no alarm" if state["alarm_snapshot"] is None else "failed after alarm"


def advice(state: Mapping[str, Any]) -> str:
    """What to do about a bearing, in a sentence."""
    if state["status"] == "bad_data":
        return "Check the sensor and the logger: too few snapshots, or none of the newest, could be read."
    if state["life"] == "failed":
        return "Nothing: this life is over."
    if state["alarm_snapshot"] is not None:
        if state["rul_low_seconds"] is None:
            return "Inspect it: it is degrading, and there is no model of time left."
        return f"Plan to replace it within {duration(state['rul_low_seconds'])} of its newest snapshot."
    if is_faulty(state):
        return "Inspect it: its envelope spectrum shows a fault."
    if state["life"] == "none":
        return "A test recording has no trend, so only the fault verdict applies."
    return {
        "healthy": "No action is needed.",
        "learning": "Keep recording: there is too little history to judge its health.",
        "stopped": "The machine is stopped.",
    }[state["status"]]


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
