"""A feature and a network from outside the package, tried in a grid:

BEARING_PLUGINS=examples/plugins.py bearing grid DATA --grid examples/grid.toml --workers 2
"""

import numpy as np
from torch import nn

import bearing_core


@bearing_core.feature
def teager(signal, sample_rate):
    """The mean Teager-Kaiser energy, which impacts raise."""
    return np.mean(signal[1:-1] ** 2 - signal[:-2] * signal[2:])


@bearing_core.network(blend=False)
class Conv(nn.Module):
    def __init__(self, inputs, settings):
        super().__init__()
        self.along_time = nn.Conv1d(inputs, settings.hidden, kernel_size=3, padding=1)
        self.head = nn.Linear(settings.hidden, 1)

    def forward(self, windows):  # (batch, window, inputs) -> (batch, 1)
        return self.head(self.along_time(windows.mT).tanh().mean(dim=2))
