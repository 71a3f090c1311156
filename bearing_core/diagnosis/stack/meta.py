"""The meta-learner: an LSTM that reads each HMM setting's class log-likelihoods in turn."""

from functools import partial

import numpy as np
import torch
from torch import nn

from bearing_core.learning.networks import Weights, isolated, restore

HIDDEN = 16
TRAINING_STEPS = 150


class MetaLearner(nn.Module):
    """(inputs, settings, classes) -> (inputs, classes) logits."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(classes, HIDDEN, batch_first=True)
        self.head = nn.Linear(HIDDEN, classes)

    def forward(self, sequences: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(sequences)[0][:, -1])


def fit_meta(likelihoods: np.ndarray, labels: np.ndarray, *, seed: int) -> Weights:
    """Train on (inputs, settings, classes) and class numbers (inputs,). Every class weighs the same."""
    from bearing_core.learning.training import train  # Lightning takes a second to load, which `predict` is spared

    classes = likelihoods.shape[-1]
    balance = len(labels) / classes / np.bincount(labels)[labels]
    return train(
        partial(MetaLearner, classes),
        _loss,
        [_relative(likelihoods), labels.astype(np.int64), balance],
        steps=TRAINING_STEPS,
        batch_size=128,
        learning_rate=0.02,
        weight_decay=0.01,
        seed=seed,
    )


def class_probabilities(weights: Weights, likelihoods: np.ndarray) -> np.ndarray:
    """(inputs, settings, classes) -> (inputs, classes)."""
    network = restore(partial(MetaLearner, likelihoods.shape[-1]), weights)
    with isolated():
        return network(torch.tensor(_relative(likelihoods))).softmax(dim=1).numpy()


def _loss(logits: torch.Tensor, labels: torch.Tensor, balance: torch.Tensor) -> torch.Tensor:
    return (nn.functional.cross_entropy(logits, labels, reduction="none") * balance).mean()


def _relative(likelihoods: np.ndarray) -> np.ndarray:
    """1 for the likeliest class, falling towards 0 for the others. Raw values run into the thousands."""
    shortfall = likelihoods.max(axis=-1, keepdims=True) - likelihoods
    return (1 / (1 + np.log1p(shortfall / 10))).astype(np.float32)
