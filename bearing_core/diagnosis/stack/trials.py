"""Planning one repeat: the split, the draw, the folds and each fold's features."""

from collections.abc import Sequence
from itertools import compress, product
from typing import get_args

import numpy as np
import pandas as pd

from bearing_core.diagnosis.stack.folds import FEWEST_BEARINGS, FOLDS, Folds, make_folds
from bearing_core.diagnosis.stack.results import Examples, Inputs, Trial
from bearing_core.diagnosis.stack.selection import rank_features, select_features
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.diagnosis.stack.splits import draw, split_inputs
from bearing_core.domain.bearing import Fault
from bearing_core.domain.errors import Unsupported

# States and Gaussians. Learner i has setting i // FOLDS and fold i % FOLDS.
HMM_SETTINGS = tuple(product((3, 4, 5), (2, 3)))
SETTING_NAMES = tuple(f"{states}x{gaussians}" for states, gaussians in HMM_SETTINGS)
LEARNERS = len(HMM_SETTINGS) * FOLDS
FEWEST_INPUTS = 3


def plan_trial(examples: Sequence[Examples], settings: DiagnosisSettings, *, seed: int, repeat: int) -> Trial:
    """Everything that the base learners of one repeat need. Raises Unsupported if no stack can be trained.

    Test bearings influence nothing but `Trial.test` and the notes.
    """
    names, inputs, notes = _pool(examples, settings)
    # Separate streams, so that the number of test inputs cannot shift a training draw.
    splitting, training, testing = np.random.default_rng([seed, repeat]).spawn(3)
    division = split_inputs(inputs.index, examples, settings, splitting)
    train = inputs.take(draw(inputs.index, division.train, settings.inputs_per_class, training))
    test = inputs.take(draw(inputs.index, division.test, settings.inputs_per_class, testing))

    rows = {str(label): found for label, found in train.index.groupby("label").indices.items()}
    folds = {label: make_folds(train.index.iloc[rows[label]], training) for label in sorted(rows)}
    classes = tuple(label for label in get_args(Fault) if label in folds and is_enough(folds[label]))
    if "normal" not in classes or len(classes) < 3:
        raise Unsupported(
            "the classifier needs training data for normal and two faults, "
            f"but has enough {'only for ' + ' and '.join(classes) if classes else 'for none'}"
        )
    if len(test) == 0:
        raise Unsupported("no labelled bearing is left to test the classifier on")

    train = train.take(np.concatenate([rows[label] for label in classes]))
    fitted = np.hstack([folds[label].fitted for label in classes])
    blocked = [label for label in classes if not folds[label].whole_bearings]
    selections = [select_features(train.take(mask), names, settings.selected_features) for mask in fitted]
    # Every learner loads the trial, so it carries only the features that some fold reads.
    read = np.isin(names, [name for selection in selections for name in selection.names])
    return Trial(
        seed=int(training.integers(2**31 - LEARNERS)),
        classes=classes,
        names=tuple(compress(names, read)),
        train=Inputs(train.values[..., read], train.index),
        test=Inputs(test.values[..., read], test.index),
        fold=np.concatenate([folds[label].fold for label in classes]),
        fitted=fitted,
        selections=tuple(selections),
        variance_floor=settings.variance_floor,
        whole_bearings=not blocked,
        fisher=rank_features(train, names),
        notes=(*notes, *division.notes, *_gaps(classes, set(test.index["label"]), blocked)),
    )


def _pool(examples: Sequence[Examples], settings: DiagnosisSettings) -> tuple[tuple[str, ...], Inputs, list[str]]:
    """The features' names, all inputs of the chosen classes in order of bearing, and notes on the rest."""
    if not any(bearing.names for bearing in examples):
        raise Unsupported("the data has no waveforms")
    if all(each.bearing.fault in (None, "normal") for each in examples):
        raise Unsupported("no bearing has a fault label")
    usable = [bearing for bearing in examples if len(bearing.inputs)]
    if not usable:
        raise Unsupported("no labelled bearing has ten consecutive segments of a known class")
    usable.sort(key=lambda bearing: bearing.inputs.index["bearing"].iloc[0])
    index = pd.concat([bearing.inputs.index for bearing in usable], ignore_index=True)
    inputs = Inputs(np.concatenate([bearing.inputs.values for bearing in usable]), index)
    wanted = index["label"].isin(["normal", *settings.faults]).to_numpy()
    notes = [
        f"The label {label} is not in diagnosis.faults, so its inputs are left out."
        for label in sorted(set(index["label"][~wanted]))
    ]
    return usable[0].names, inputs.take(wanted), notes


def is_enough(folds: Folds) -> bool:
    return folds.fitted.sum(axis=1).min() >= FEWEST_INPUTS


def _gaps(classes: Sequence[str], tested: set[str], blocked: Sequence[str]) -> list[str]:
    """What a reader of the scores should know about classes that are short of bearings."""
    notes = [
        f"Class {label} has too little training data to be learnt, so its test inputs all count as wrong."
        for label in sorted(tested.difference(classes))
    ]
    notes += [f"Class {label} has no test bearing." for label in classes if label not in tested]
    if blocked:
        notes.append(
            f"With fewer than {FEWEST_BEARINGS} training bearings of {', '.join(blocked)}, folds are blocks "
            "of time. The stack cannot prove itself on left-out bearings, so it decides no verdict."
        )
    return notes
