"""Runs side by side: their scores, what differs between them, and what makes the scores unlike."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from bearing_core.report.wording import BASELINES, NOTHING, SIMULATED, Row, setting
from bearing_core.settings import PRESETS, flatten, load_settings

Summary = Mapping[str, Any]

SCORES = {
    "out_of_fold": "Out-of-fold log time error",
    "rul.rmse": "RMSE",
    "rul.seeds.spread.rmse": "RMSE: deviation over seeds",
    **{f"rul.baselines.{name}.rmse": f"RMSE: {title.lower()}" for name, title in BASELINES.items()},
    "rul.mae": "MAE",
    "rul.log_time_error": "Log time error",
    "rul.baselines.network.log_time_error": "Log time error: network alone",
    "rul.coverage": "Coverage",
    "rul.interval_ratio": "High / low",
    "rul.interval_score": "Interval score",
    "rul.alpha_lambda": "Within ±20% (α-λ)",
    "rul.phm_score": "PHM 2012 score",
    "rul.network_weight": "Network's share",
    "rul.missed_alarms": "Missed alarms",
    "diagnosis.accuracy": "Accuracy",
    "diagnosis.spread.accuracy": "Accuracy: deviation over repeats",
    "diagnosis.base_accuracy": "Accuracy: base learners",
    "diagnosis.out_of_fold_accuracy": "Accuracy: out of fold",
    "diagnosis.precision": "Precision",
    "diagnosis.recall": "Recall",
    "diagnosis.f1": "F1",
}
# What must agree between the runs that have a stage, for its scores to mean the same.
ALIKE: dict[tuple[str, str], Callable[[Summary], object]] = {
    ("rul", "protocols"): lambda run: run["rul"]["protocol"],
    ("rul", "scored lives"): lambda run: sorted(run["rul"]["bearings"]),
    ("rul", "onsets, from which the life fraction counts"): lambda run: (
        run["settings"]["rul"]["onset"] == "sigma" or run["settings"]["health"]
    ),
    ("diagnosis", "classes"): lambda run: sorted(run["diagnosis"]["classes"]),
    ("diagnosis", "test bearings for diagnosis"): lambda run: sorted(run["diagnosis"]["per_bearing"]),
}


def compare_runs(runs: Sequence[Summary]) -> dict[str, Any]:
    """`runs`, `notes`, and by name a list with each run's value: `facts`, the `settings` that differ, and `scores`."""
    facts = [{"Dataset": run["dataset"], "Protocol": (run["rul"] or {}).get("protocol")} for run in runs]
    versions = [{f"version of {name}": each for name, each in run["versions"].items()} for run in runs]
    settings = _side_by_side([flatten(run["settings"]) | own for run, own in zip(runs, versions, strict=True)])
    scores = _side_by_side(list(map(_scores, runs)))
    return {
        "runs": [run["run_id"] for run in runs],
        "facts": _side_by_side(facts),
        "settings": {name: values for name, values in settings.items() if values.count(values[0]) < len(values)},
        "scores": {name: values for name, values in scores.items() if values.count(None) < len(values)},
        "notes": _notes(runs),
    }


def comparison_rows(compared: Mapping[str, Any], *, exact: bool) -> list[Row]:
    """One column a run. Scores are rounded unless `exact`."""

    def score(value: float | None) -> str:
        return NOTHING if value is None else str(value) if exact or isinstance(value, int) else f"{value:.3f}"

    cells = {name: [value or NOTHING for value in values] for name, values in compared["facts"].items()}
    cells |= {name: list(map(setting, values)) for name, values in compared["settings"].items()}
    cells |= {SCORES[name]: list(map(score, values)) for name, values in compared["scores"].items()}
    return [{"Run": name, **dict(zip(compared["runs"], values, strict=True))} for name, values in cells.items()]


def describe_settings(settings: Mapping[str, Any]) -> str:
    """The nearest preset, and what differs from it."""
    described = []
    for name in PRESETS:
        preset = flatten(load_settings(preset=name).model_dump(mode="json"))
        changes = [f"{key}={setting(value)}" for key, value in flatten(settings).items() if value != preset.get(key)]
        described.append([name, *changes])
    nearest = min(described, key=len)
    return "; ".join(nearest)


def _scores(run: Summary) -> dict[str, float | None]:
    found = flatten({"rul": run["rul"], "diagnosis": run["diagnosis"]})
    found["out_of_fold"] = fmean(run["out_of_fold"].values()) if run["out_of_fold"] else None
    return {name: found.get(name) for name in SCORES}


def _side_by_side(tables: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {name: [each.get(name) for each in tables] for table in tables for name in table}


def _notes(runs: Sequence[Summary]) -> list[str]:
    unlike = ["datasets"] if len({run["dataset"] for run in runs}) > 1 else []
    for (stage, what), read in ALIKE.items():
        values = [read(run) for run in runs if run[stage]]
        if any(value != values[0] for value in values):
            unlike.append(what)
    notes = [f"Not every score means the same in each run: they differ in {'; '.join(unlike)}."] if unlike else []
    return notes + [SIMULATED] * any(run["simulated"] for run in runs)
