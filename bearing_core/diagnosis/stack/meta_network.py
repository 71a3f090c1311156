"""The meta-learner as torch trains it."""

import torch
from torch import nn

HIDDEN = 16


class MetaLearner(nn.Module):
    """(inputs, settings, classes) -> (inputs, classes) logits."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(classes, HIDDEN, batch_first=True)
        self.head = nn.Linear(HIDDEN, classes)

    def forward(self, sequences: torch.Tensor) -> torch.Tensor:
        return self.head(self.lstm(sequences)[0][:, -1])


def balanced_loss(logits: torch.Tensor, labels: torch.Tensor, balance: torch.Tensor) -> torch.Tensor:
    return (nn.functional.cross_entropy(logits, labels, reduction="none") * balance).mean()
