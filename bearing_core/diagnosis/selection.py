"""Choosing and standardising the features that the HMMs read."""

from collections.abc import Sequence

import numpy as np

from bearing_core.diagnosis.results import Inputs, Selection
from bearing_core.features.fisher import fisher_scores

# In standard deviations. One wild feature of a new bearing must not outvote all the others.
FURTHEST = 5.0


def rank_features(inputs: Inputs, names: Sequence[str]) -> dict[str, float]:
    """Each feature's Fisher score over the segments of `inputs`, highest first."""
    labels = np.repeat(inputs.index["label"].factorize()[0], inputs.values.shape[1])
    scores = fisher_scores(inputs.values.reshape(len(labels), -1), labels)
    return {names[column]: float(scores[column]) for column in np.argsort(-scores, kind="stable")}


def select_features(inputs: Inputs, names: Sequence[str], count: int) -> Selection:
    """The `count` features with the highest Fisher scores, with their mean and standard deviation."""
    chosen = tuple(rank_features(inputs, names))[:count]
    values = inputs.values[..., [names.index(name) for name in chosen]].astype(float)
    spread = values.std(axis=(0, 1))
    return Selection(chosen, values.mean(axis=(0, 1)), np.where(spread > 0, spread, 1.0))


def standardise(selection: Selection, values: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """(..., features called `names`) -> (..., selected features)."""
    chosen = values[..., [names.index(name) for name in selection.names]]
    return np.clip((chosen - selection.centre) / selection.spread, -FURTHEST, FURTHEST)
