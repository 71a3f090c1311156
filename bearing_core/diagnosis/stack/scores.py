"""The stack's scores on test inputs, beside its base learners' and a baseline's, over all repeats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from bearing_core.diagnosis.stack.results import DiagnosisResult, Outcome
from bearing_core.diagnosis.stack.trials import LEARNERS, SETTING_NAMES

# The classes of paper B's experiment.
MAIN_CLASSES = ("normal", "inner", "outer")
SHOWN_PER_CLASS = 40


def summarise(outcomes: Sequence[Outcome]) -> DiagnosisResult:
    """Gather the repeats, in order. In `scores`, figures are means over the repeats:

    accuracy, precision, recall, f1   the stack's; `spread` has their standard deviations
    base_accuracy, base_learners      the HMM settings' mean accuracy, and how many learners there are
    base, settings, baselines         the same four and `spread`: for the settings' mean, each one, `majority`
    accuracy_normal_inner_outer       on test inputs of those classes alone
    per_class, per_bearing            precision, recall and f1; accuracy
    classes, confusion                counts summed over repeats; rows are labels, columns answers
    inputs                            `train` and `test` counts by class, in the first repeat
    out_of_fold_accuracy, proven      on training inputs; whether the kept stack may decide a verdict
    repeats, notes
    """
    first, answers = outcomes[0], [outcome.answers for outcome in outcomes]
    pooled = pd.concat(answers, ignore_index=True)
    trained = [label for outcome in outcomes for label in outcome.stack.classes]
    classes = list(dict.fromkeys([*trained, *sorted(set(pooled["label"]))]))
    by_model = {
        model: pd.DataFrame([measure(table, model) for table in answers])
        for model in ("stack", "majority", *SETTING_NAMES)
    }
    base = _over_repeats(pd.concat(by_model[setting] for setting in SETTING_NAMES).groupby(level=0).mean())
    main = pd.Series([_accuracy(table[table["label"].isin(MAIN_CLASSES)], "stack").mean() for table in answers])
    confusion = pd.crosstab(pooled["label"], pooled["stack"]).reindex(index=classes, columns=classes, fill_value=0)
    per_class = pd.concat(_by_class(table, "stack") for table in answers).groupby(level=0).mean()
    scores = {
        **_over_repeats(by_model["stack"]),
        "base_accuracy": base["accuracy"],
        "base_learners": LEARNERS,
        "base": base,
        "settings": {setting: _over_repeats(by_model[setting]) for setting in SETTING_NAMES},
        "baselines": {"majority": _over_repeats(by_model["majority"])},
        "accuracy_normal_inner_outer": float(main.mean()) if main.notna().any() else None,
        "per_class": per_class.to_dict("index"),
        "per_bearing": pd.concat(_accuracy(table, "stack") for table in answers).groupby(level=0).mean().to_dict(),
        "classes": classes,
        "confusion": confusion.to_numpy().tolist(),
        "inputs": {"train": first.train_counts, "test": first.answers.groupby("label").size().to_dict()},
        "out_of_fold_accuracy": float(np.mean([outcome.out_of_fold_accuracy for outcome in outcomes])),
        "proven": first.stack.proven,
        "repeats": len(outcomes),
        "notes": list(dict.fromkeys(note for outcome in outcomes for note in outcome.notes)),
    }
    return DiagnosisResult(first.stack, scores, first.fisher, _sample_likelihoods(first))


def measure(answers: pd.DataFrame, model: str) -> dict[str, float]:
    """Accuracy averaged over bearings; precision, recall and F1 averaged over the tested classes."""
    return {"accuracy": float(_accuracy(answers, model).mean()), **_by_class(answers, model).mean().to_dict()}


def _accuracy(answers: pd.DataFrame, model: str) -> pd.Series:
    return (answers[model] == answers["label"]).groupby(answers["bearing"]).mean()


def _by_class(answers: pd.DataFrame, model: str) -> pd.DataFrame:
    """Precision, recall and F1 of each tested class. A class that is never the answer has precision 0."""
    labels, given = answers["label"].to_numpy(str), answers[model].to_numpy(str)
    classes = np.unique(labels)
    precision, recall, f1, _ = precision_recall_fscore_support(labels, given, labels=classes, zero_division=0)
    return pd.DataFrame({"precision": precision, "recall": recall, "f1": f1}, index=classes)


def _over_repeats(table: pd.DataFrame) -> dict[str, Any]:
    return {**table.mean().to_dict(), "spread": table.std(ddof=0).to_dict()}


def _sample_likelihoods(outcome: Outcome) -> pd.DataFrame:
    table = outcome.answers[["bearing", "label"]].join(outcome.likelihoods)
    shown = [rows[:: -(-len(rows) // SHOWN_PER_CLASS)] for rows in table.groupby("label").indices.values()]
    return table.iloc[np.concatenate(shown)].reset_index(drop=True)
