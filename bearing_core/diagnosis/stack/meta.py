"""The meta-learner: an LSTM that reads each HMM setting's class log-likelihoods in turn."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, softmax

from bearing_core.domain.errors import Damaged

if TYPE_CHECKING:
    from bearing_core.learning.networks import Weights

TRAINING_STEPS = 150


def fit_meta(likelihoods: np.ndarray, labels: np.ndarray, *, seed: int) -> "Weights":
    """Train on (inputs, settings, classes) and class numbers (inputs,). Every class weighs the same."""
    from bearing_core.diagnosis.stack.meta_network import MetaLearner, balanced_loss
    from bearing_core.learning.training import train

    classes = likelihoods.shape[-1]
    balance = len(labels) / classes / np.bincount(labels)[labels]
    return train(
        partial(MetaLearner, classes),
        balanced_loss,
        [_relative(likelihoods), labels.astype(np.int64), balance],
        steps=TRAINING_STEPS,
        batch_size=128,
        learning_rate=0.02,
        weight_decay=0.01,
        seed=seed,
    )


def class_probabilities(weights: "Weights", likelihoods: np.ndarray) -> np.ndarray:
    """(inputs, settings, classes) -> (inputs, classes). In NumPy, since loading torch would be half of `predict`."""
    try:
        hidden = cell = np.zeros((len(likelihoods), weights["head.weight"].shape[1]))
        for step in _relative(likelihoods).swapaxes(0, 1):
            gates = step @ weights["lstm.weight_ih_l0"].T + hidden @ weights["lstm.weight_hh_l0"].T
            gates += weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]
            admit, keep, candidate, show = np.split(gates, 4, axis=1)
            cell = expit(keep) * cell + expit(admit) * np.tanh(candidate)
            hidden = expit(show) * np.tanh(cell)
        return softmax(hidden @ weights["head.weight"].T + weights["head.bias"], axis=1)
    except (KeyError, ValueError) as error:
        raise Damaged("a stored network's weights do not fit its layers") from error


def _relative(likelihoods: np.ndarray) -> np.ndarray:
    """1 for the likeliest class, falling towards 0 for the others. Raw values run into the thousands."""
    shortfall = likelihoods.max(axis=-1, keepdims=True) - likelihoods
    return (1 / (1 + np.log1p(shortfall / 10))).astype(np.float32)
