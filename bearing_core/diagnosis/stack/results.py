"""What the steps of the stack hand to each other and to the store."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bearing_core.domain.bearing import Bearing
from bearing_core.learning.hmm_parameters import HMMParameters


@dataclass(frozen=True)
class Inputs:
    """Runs of consecutive segments, each with its class. Every field has one row for each."""

    values: np.ndarray
    """(inputs, steps, features), float32."""
    index: pd.DataFrame
    """`bearing`, `unit`, `label`, and `start` and `stop`: the bearing's segments whose points it uses."""

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> "Inputs":
        """The inputs at these positions, or under this mask."""
        return Inputs(self.values[rows], self.index.iloc[rows].reset_index(drop=True))


@dataclass(frozen=True)
class Examples:
    """One bearing's labelled inputs. There may be none."""

    bearing: Bearing
    names: tuple[str, ...]
    inputs: Inputs


@dataclass(frozen=True)
class Selection:
    """The features that one fold's learners read, and how they are standardised."""

    names: tuple[str, ...]
    centre: np.ndarray
    spread: np.ndarray


@dataclass(frozen=True)
class Trial:
    """One repeat's split, draw and folds."""

    seed: int
    classes: tuple[str, ...]
    """The classes that are trained. Test inputs may have others."""
    names: tuple[str, ...]
    train: Inputs
    test: Inputs
    fold: np.ndarray
    """(training inputs,): the fold whose learners score each for the meta-learner."""
    fitted: np.ndarray
    """(folds, training inputs), bool: what each fold's learners are fitted to."""
    selections: tuple[Selection, ...]
    """One for each fold, from what it is fitted to."""
    variance_floor: float
    whole_bearings: bool
    """Whether, in every class, the folds leave out whole bearings."""
    fisher: dict[str, float]
    """Each feature's score on all training inputs, highest first."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Learner:
    """One HMM for each class, with one setting, fitted to one fold."""

    index: int
    models: tuple[HMMParameters, ...]
    out_of_fold: np.ndarray
    """(training inputs of its fold, classes): log-likelihoods."""
    test: np.ndarray
    """(test inputs, classes): log-likelihoods."""


@dataclass(frozen=True)
class Stack:
    """The base learners and the meta-learner: all that is needed to classify a bearing."""

    classes: tuple[str, ...]
    selections: tuple[Selection, ...]
    """By fold."""
    models: tuple[tuple[HMMParameters, ...], ...]
    """By learner, then by class."""
    weights: dict[str, np.ndarray]
    """The LSTM's."""
    proven: bool
    """Whether it knew training bearings that were left out well enough to decide a verdict."""


@dataclass(frozen=True)
class Outcome:
    """One repeat's stack, and its answers on the test inputs."""

    stack: Stack
    answers: pd.DataFrame
    """One row a test input: `bearing`, `label`, then the class that each of these gave it: `stack`,
    `majority`, and each HMM setting, named like `3x2` for states and Gaussians."""
    likelihoods: pd.DataFrame
    """One row a test input, one column a class: the log-likelihood, averaged over all learners."""
    train_counts: dict[str, int]
    out_of_fold_accuracy: float
    fisher: dict[str, float]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class DiagnosisResult:
    """The diagnosis stage of a run. Apart from `scores`, it describes the first repeat."""

    stack: Stack
    scores: dict[str, Any]
    """Ready for JSON: see `scores.summarise`."""
    fisher: dict[str, float]
    likelihoods: pd.DataFrame
    """Some test inputs of each class: `bearing`, `label`, then a column of log-likelihoods for each class."""
