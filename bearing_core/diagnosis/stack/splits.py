"""Which inputs train the stack and which test it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bearing_core.diagnosis.stack.folds import time_position, touching
from bearing_core.diagnosis.stack.results import Examples
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.learning.splits import training_bearings

TEST_SHARE = 1 / 3


class Division(NamedTuple):
    """Masks of inputs. Those in neither lie in a guard gap."""

    train: np.ndarray
    test: np.ndarray
    notes: list[str]


def split_inputs(
    index: pd.DataFrame,
    examples: Sequence[Examples],
    settings: DiagnosisSettings,
    random: np.random.Generator,
) -> Division:
    """Split by physical bearing, and in time only where a class has one bearing that no split has placed."""
    bearings = [each.bearing for each in examples]
    # Running test bearings only ever test, and have no say in how the others are split.
    dealt = index[index["bearing"].isin(training_bearings(bearings, resplit=True))]
    marked = {bearing.unit for bearing in bearings if bearing.split}
    test_units = set(dealt["unit"][~dealt["bearing"].isin(training_bearings(bearings))])
    if settings.split == "random" or not test_units:
        marked, test_units = set(), _hold_out(dealt, settings, random)
    test = index["unit"].isin(test_units).to_numpy() | ~index.index.isin(dealt.index)
    train, notes = ~test, []
    for label, own in dealt.groupby("label"):
        rows = own.index.to_numpy()
        if own["unit"].nunique() == 1 and own["unit"].iloc[0] not in marked | test_units:
            test[rows] = time_position(own) >= 1 - TEST_SHARE
            train[rows] = ~touching(own, test[rows])
            notes.append(
                f"Class {label} has one physical bearing, so it is split in time: "
                "its score says nothing about a new bearing."
            )
    return Division(train, test, notes)


def draw(index: pd.DataFrame, allowed: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """The positions of up to `most` allowed inputs of each class, shared evenly among bearings."""
    shuffled = index.iloc[random.permutation(np.flatnonzero(allowed))]
    turn = shuffled.groupby(["label", "bearing"]).cumcount()
    in_turn = shuffled.iloc[np.argsort(turn.to_numpy(), kind="stable")]
    return np.sort(in_turn.groupby("label").head(most).index.to_numpy())


def _hold_out(index: pd.DataFrame, settings: DiagnosisSettings, random: np.random.Generator) -> set[str]:
    """Test bearings, drawn from each fault's so that at least one is left to train."""
    faults = index["label"].where(index["label"] != "normal").groupby(index["unit"]).first().fillna("normal")
    held_out: set[str] = set()
    for _, group in faults.groupby(faults):
        count = len(group) - 1 if settings.split == "random" else round(len(group) * TEST_SHARE)
        held_out.update(map(str, random.permutation(group.index.to_numpy())[:count]))
    return held_out
