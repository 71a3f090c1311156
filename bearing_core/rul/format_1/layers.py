"""The small network of format 1."""

import torch
from torch import nn

from bearing_core.rul.layers import last_state, recurrent_layer
from bearing_core.rul.settings import RulSettings

TREND_INPUTS, LINE_GAIN = 3, 3.0


class SmallNetwork(nn.Module):
    """A recurrent layer corrects a line through the newest trend. Gives the life fraction's logit."""

    def __init__(self, settings: RulSettings, inputs: int) -> None:
        super().__init__()
        self.recurrent = recurrent_layer(settings, inputs, 2 * settings.hidden)
        self.correction = nn.Linear(2 * settings.hidden, 1)
        self.line = nn.Linear(TREND_INPUTS, 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        line = LINE_GAIN * self.line(windows[:, -1, :TREND_INPUTS])
        return (line + self.correction(last_state(self.recurrent, windows)))[:, 0]
