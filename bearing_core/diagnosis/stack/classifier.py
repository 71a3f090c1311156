"""The stack as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bearing_core.diagnosis.stack.folds import make_folds
from bearing_core.diagnosis.stack.learners import fit_learner
from bearing_core.diagnosis.stack.results import Inputs, Trial
from bearing_core.diagnosis.stack.selection import rank_features, select_features
from bearing_core.diagnosis.stack.settings import DiagnosisSettings
from bearing_core.diagnosis.stack.stacking import classify, fit_stack
from bearing_core.diagnosis.stack.trials import FEWEST_INPUTS, LEARNERS, is_enough
from bearing_core.domain.errors import InputError
from bearing_core.domain.strict import validate


class StackClassifier(ClassifierMixin, BaseEstimator):
    """Paper B's 30 GMM-HMM learners under an LSTM (PLoS ONE 19(2): e0297513, 2024).

    Each learner has one HMM a class, with 3, 4 or 5 states of 2 or 3 Gaussians, fitted to four of five folds. The LSTM
    learns the class from ln P(sequence | HMM) on the fold that was left out. `X` is (samples, steps, features); a 2-D
    `X` is read as sequences of one step. `selected_features` and `variance_floor` are as in the `diagnosis` settings.

    Once fitted, it has `classes_`, each feature's `fisher_scores_`, and `out_of_fold_accuracy_`, the mean over groups.

    >>> y, groups = np.arange(60) % 2, np.arange(60) // 10
    >>> X = np.random.default_rng(0).normal(size=(60, 10, 3)) + 2 * y[:, None, None]
    >>> StackClassifier().fit(X[:40], y[:40], groups=groups[:40]).score(X[40:], y[40:])
    1.0
    """

    def __init__(self, *, selected_features: int = 20, variance_floor: float = 0.3, random_state: Any = 0) -> None:
        self.selected_features = selected_features
        self.variance_floor = variance_floor
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each sample's bearing, and the folds then leave out whole bearings.

        A class that has fewer than three is folded in blocks of consecutive samples, so keep them in order of time.
        """
        chosen = {"selected_features": self.selected_features, "variance_floor": self.variance_floor}
        settings = validate(DiagnosisSettings, chosen, source=type(self).__name__)
        X, y = validate_data(self, X, y, allow_nd=True)
        check_classification_targets(y)
        units = np.zeros(np.shape(y)) if groups is None else column_or_1d(groups)
        check_consistent_length(y, units)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("the classifier needs two classes or more, and y has one class")
        trial = self._plan(_sequences(X), labels, pd.factorize(units, use_na_sentinel=False)[0], settings)
        outcome = fit_stack(trial, [fit_learner(trial, index) for index in range(LEARNERS)], settings)
        self.stack_, self.out_of_fold_accuracy_ = outcome.stack, outcome.out_of_fold_accuracy
        self.fisher_scores_ = np.array([trial.fisher[name] for name in trial.names])
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """(samples, classes), in the order of `classes_`."""
        check_is_fitted(self, "stack_")
        values = _sequences(validate_data(self, X, allow_nd=True, reset=False))
        if values.shape[2] != len(self.fisher_scores_):
            raise InputError(f"X has {values.shape[2]} features a step, and {len(self.fisher_scores_)} were fitted")
        return classify(self.stack_, values, _names(values.shape[2])).astype(np.float64)

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _plan(self, values: np.ndarray, labels: np.ndarray, units: np.ndarray, settings: DiagnosisSettings) -> Trial:
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        classes, names, rows = _names(len(self.classes_)), _names(values.shape[2]), np.arange(len(values))
        index = pd.DataFrame({"bearing": units, "unit": units, "label": labels.astype(str), "start": rows})
        train = Inputs(values, index.assign(stop=rows + 1)).take(np.argsort(labels, kind="stable"))
        folds = [make_folds(train.index[train.index["label"] == label], random) for label in classes]
        if short := [label for label, each in zip(self.classes_.tolist(), folds, strict=True) if not is_enough(each)]:
            raise InputError(f"class {short[0]!r} has too few samples: every fold must keep {FEWEST_INPUTS} to fit")
        fitted = np.hstack([each.fitted for each in folds])
        return Trial(
            seed=int(random.integers(2**31 - LEARNERS)),
            classes=classes,
            names=names,
            train=train,
            test=train.take(rows[:1]),  # a trial always answers something; this answer is not used
            fold=np.concatenate([each.fold for each in folds]),
            fitted=fitted,
            selections=tuple(select_features(train.take(mask), names, settings.selected_features) for mask in fitted),
            variance_floor=settings.variance_floor,
            whole_bearings=all(each.whole_bearings for each in folds),
            fisher=rank_features(train, names),
            notes=(),
        )


def _sequences(values: Any) -> np.ndarray:
    if values.ndim > 3 or 0 in values.shape:
        raise InputError(f"X must be (samples, steps, features) or (samples, features), not {values.shape}")
    return np.asarray(values if values.ndim == 3 else values[:, None], np.float64)


def _names(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))
