"""Choosing and standardising the features that the HMMs read."""

import warnings
from collections.abc import Sequence

import numpy as np

from bearing_core.diagnosis.stack.examples import ENVELOPE_NAMES
from bearing_core.diagnosis.stack.results import Inputs, Selection

# In standard deviations. One wild feature of a new bearing must not outvote all the others.
FURTHEST = 5.0
PERFECT_SCORE = 1e9


def fisher_scores(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Σ nₖ·(μₖ − μ)² / Σ nₖ·σₖ² over the classes k: the ANOVA F without its degrees of freedom.

    (samples, features), (samples,) -> (features,). A constant feature scores 0, and one that is constant within
    each class PERFECT_SCORE.
    """
    from sklearn.feature_selection import f_classif  # slow to import, and only training needs it

    classes = len(np.unique(labels))
    with warnings.catch_warnings(action="ignore"):
        anova = f_classif(np.subtract(values, values[0], dtype=float), labels)[0]
    # Where nothing varies within a class, rounding can leave the sum of squares just under zero.
    return np.nan_to_num(np.abs(anova) * (classes - 1) / (len(labels) - classes)).clip(max=PERFECT_SCORE)


def rank_features(inputs: Inputs, names: Sequence[str]) -> dict[str, float]:
    """Each feature's Fisher score over the segments of `inputs`, highest first."""
    labels = np.repeat(inputs.index["label"].factorize()[0], inputs.values.shape[1])
    scores = fisher_scores(inputs.values.reshape(len(labels), -1), labels)
    return {names[column]: float(scores[column]) for column in np.argsort(-scores, kind="stable")}


def select_features(inputs: Inputs, names: Sequence[str], count: int) -> Selection:
    """The `count` segment features with the highest Fisher scores, and any envelope features.

    On a few bearings the score cannot tell what marks a fault from what marks a bearing. Envelope features
    carry over by physics, so they are always kept, and their range of 0 to 1 is stretched to ±FURTHEST.
    """
    chosen = [name for name in rank_features(inputs, names) if name not in ENVELOPE_NAMES][:count]
    chosen += [name for name in names if name in ENVELOPE_NAMES]
    values = inputs.values[..., [names.index(name) for name in chosen]].astype(float)
    centre, spread = values.mean(axis=(0, 1)), values.std(axis=(0, 1))
    envelope = np.isin(chosen, ENVELOPE_NAMES)
    centre[envelope], spread[envelope] = 0.5, 0.5 / FURTHEST
    return Selection(tuple(chosen), centre, np.where(spread > 0, spread, 1.0))


def standardise(selection: Selection, values: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """(..., features called `names`) -> (..., selected features)."""
    chosen = values[..., [names.index(name) for name in selection.names]]
    return np.clip((chosen - selection.centre) / selection.spread, -FURTHEST, FURTHEST)
