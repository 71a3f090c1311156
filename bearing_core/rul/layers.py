"""The two recurrent architectures, as torch modules. Both map (batch, window, inputs) to (batch,)."""

from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from bearing_core.rul.settings import RulSettings


class SmallNetwork(nn.Module):
    """One recurrent layer along time. Gives the logit of the life fraction."""

    def __init__(self, settings: RulSettings, inputs: int) -> None:
        super().__init__()
        self.recurrent = _recurrent(settings, inputs, 2 * settings.hidden)
        self.head = nn.Linear(2 * settings.hidden, 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        outputs, _ = self.recurrent(windows)
        return self.head(outputs[:, -1])[:, 0]


class PaperNetwork(nn.Module):
    """Paper A's Table 3, which steps through the features and takes the window as their input.

    Gives the life fraction, as the mean of one output a feature.
    """

    def __init__(self, settings: RulSettings) -> None:
        super().__init__()
        self.first = _recurrent(settings, settings.window, 650)
        self.second = _recurrent(settings, 650, 300)
        last = nn.Linear(25, 1)
        nn.init.constant_(last.bias, 0.5)  # or its ReLU can be dead from the start
        self.head = nn.Sequential(nn.Linear(300, 25), nn.ReLU(), nn.Dropout(0.5), last, nn.ReLU())

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        outputs, _ = self.second(self.first(windows.transpose(1, 2))[0])
        return self.head(outputs).mean(dim=(1, 2))


def builder(settings: RulSettings, inputs: int) -> Callable[[], nn.Module]:
    """What makes the untrained module that `settings` describe."""
    return (
        partial(PaperNetwork, settings)
        if settings.network == "paper"
        else partial(SmallNetwork, settings, inputs)
    )


def _recurrent(settings: RulSettings, inputs: int, outputs: int) -> nn.RNNBase:
    if settings.cell == "bilstm":
        return nn.LSTM(inputs, outputs // 2, batch_first=True, bidirectional=True)
    return (nn.LSTM if settings.cell == "lstm" else nn.RNN)(inputs, outputs, batch_first=True)
