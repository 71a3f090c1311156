"""Dividing one class's inputs so that no two parts share a point of signal."""

from typing import NamedTuple

import numpy as np
import pandas as pd

FOLDS = 5
# With fewer bearings, a learner that leaves one out knows a single bearing, and nothing of how they differ.
FEWEST_BEARINGS = 3


class Folds(NamedTuple):
    """How one class's training inputs are shared among the folds."""

    fold: np.ndarray
    """(inputs,): the fold that scores each input."""
    fitted: np.ndarray
    """(FOLDS, inputs), bool: what each fold is fitted to."""
    whole_bearings: bool


def make_folds(index: pd.DataFrame, random: np.random.Generator) -> Folds:
    """Leave out whole bearings where there are enough, and otherwise contiguous blocks of each recording.

    With fewer bearings than folds, some bearings are left out by two folds, which score half each.
    """
    units = random.permutation(np.unique(index["unit"]))
    position = time_position(index)
    if len(units) < FEWEST_BEARINGS:
        fold = (position * FOLDS).astype(int)
        return Folds(fold, np.array([~touching(index, fold == k) for k in range(FOLDS)]), False)

    groups = min(len(units), FOLDS)
    group = index["unit"].map({unit: rank % groups for rank, unit in enumerate(units)}).to_numpy(int)
    leaves_out = np.arange(FOLDS) % groups
    turns = np.bincount(leaves_out)[group]
    return Folds(group + groups * (position * turns).astype(int), leaves_out[:, None] != group, True)


def time_position(index: pd.DataFrame) -> np.ndarray:
    """Each input's place among those of its recording, from 0 up to but not including 1."""
    starts = index.groupby("bearing")["start"]
    return ((starts.rank(method="first") - 1) / starts.transform("size")).to_numpy()


def touching(index: pd.DataFrame, block: np.ndarray) -> np.ndarray:
    """Which inputs share points with `block`, a mask of inputs that are contiguous in each recording."""
    spans = index[block].groupby("bearing").agg(start=("start", "min"), stop=("stop", "max"))
    start, stop = spans.reindex(index["bearing"]).to_numpy(float).T
    return (index["start"].to_numpy() < stop) & (index["stop"].to_numpy() > start)
