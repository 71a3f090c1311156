"""The two recurrent architectures, as torch modules. Both map (batch, window, inputs) to (batch,)."""

from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from bearing_core.rul.inputs import TREND_INPUTS
from bearing_core.rul.settings import RulSettings

LINE_GAIN = 3.0
"""The line learns this much faster, which leaves the recurrent layer only what a line cannot explain."""


class SmallNetwork(nn.Module):
    """A recurrent layer along time corrects a line through the newest trend. Gives the fraction's logit."""

    def __init__(self, settings: RulSettings, inputs: int) -> None:
        super().__init__()
        self.recurrent = _recurrent(settings, inputs, 2 * settings.hidden)
        self.correction = nn.Linear(2 * settings.hidden, 1)
        self.line = nn.Linear(TREND_INPUTS, 1)
        nn.init.zeros_(self.line.weight)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        _, state = self.recurrent(windows)
        last = state[0] if isinstance(state, tuple) else state  # (directions, batch, units)
        correction = self.correction(last.transpose(0, 1).flatten(1))
        return (LINE_GAIN * self.line(windows[:, -1, :TREND_INPUTS]) + correction)[:, 0]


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
    return partial(PaperNetwork, settings) if settings.network == "paper" else partial(SmallNetwork, settings, inputs)


def _recurrent(settings: RulSettings, inputs: int, outputs: int) -> nn.RNNBase:
    if settings.cell == "bilstm":
        return nn.LSTM(inputs, outputs // 2, batch_first=True, bidirectional=True)
    return (nn.LSTM if settings.cell == "lstm" else nn.RNN)(inputs, outputs, batch_first=True)
