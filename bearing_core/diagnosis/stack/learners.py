"""The base learners: one GMM-HMM for each class, which vote by log-likelihood."""

from collections.abc import Sequence

import numpy as np

from bearing_core.diagnosis.stack.folds import FOLDS
from bearing_core.diagnosis.stack.results import Learner, Trial
from bearing_core.diagnosis.stack.selection import standardise
from bearing_core.diagnosis.stack.trials import HMM_SETTINGS
from bearing_core.learning.hmm import GMMHMM
from bearing_core.learning.hmm_parameters import HMMParameters

ITERATIONS = 15


def fit_learner(trial: Trial, index: int) -> Learner:
    """Fit learner `index` of LEARNERS, then score its fold's training inputs and all test inputs."""
    setting, fold = divmod(index, FOLDS)
    states, gaussians = HMM_SETTINGS[setting]
    train = standardise(trial.selections[fold], trial.train.values, trial.names)
    test = standardise(trial.selections[fold], trial.test.values, trial.names)
    models = []
    for label in trial.classes:
        own = train[trial.fitted[fold] & (trial.train.index["label"] == label).to_numpy()]
        count, steps, features = own.shape
        model = GMMHMM(
            states,
            gaussians,
            min_covar=trial.variance_floor,
            n_iter=ITERATIONS,
            random_state=trial.seed + index,
        )
        models.append(model.fit(own.reshape(-1, features), [steps] * count).to_parameters())
    out_of_fold = log_likelihoods(models, train[trial.fold == fold])
    return Learner(index, tuple(models), out_of_fold, log_likelihoods(models, test))


def log_likelihoods(models: Sequence[HMMParameters], inputs: np.ndarray) -> np.ndarray:
    """Standardised (inputs, steps, features) -> (inputs, classes)."""
    return np.column_stack([GMMHMM.from_parameters(model).score_sequences(inputs) for model in models])
