"""A trained network, with all that it needs to read a life."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from bearing_core.rul.inputs import segment_series, snapshot_series, windows
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline

BATCH = 512
SCALED_LIMIT = 6.0
"""Scaled inputs are clipped here, far outside what training saw."""
FRACTION_BOUNDS = (0.01, 0.99)


@dataclass(frozen=True)
class Network:
    """The result of one NetworkJob."""

    job: str
    settings: RulSettings
    features: tuple[str, ...]
    """Those that monotonicity kept."""
    offset: np.ndarray
    scale: np.ndarray
    """The module reads (input − offset) / scale."""
    weights: tuple[dict[str, np.ndarray], ...]
    """One set a seed."""

    def scaled(self, inputs: np.ndarray) -> np.ndarray:
        """Inputs as the module reads them."""
        return np.clip((inputs - self.offset) / self.scale, -SCALED_LIMIT, SCALED_LIMIT)

    def logits(self, timeline: Timeline, rows: np.ndarray) -> np.ndarray:
        """Logit of the life fraction at rows from the onset on, averaged over the seeds. (rows,)."""
        import torch

        from bearing_core.learning.networks import isolated, restore
        from bearing_core.rul.layers import builder

        series, series_rows = network_series(timeline, self.features, self.settings)
        series, ends = self.scaled(series), np.searchsorted(series_rows, rows, side="right") - 1
        outputs = np.empty((len(self.weights), len(rows)))
        with isolated():
            for output, weights in zip(outputs, self.weights, strict=True):
                # In double precision, so that a row does not depend on the batch around it.
                module = restore(builder(self.settings, len(self.scale)), weights).double()
                for start in range(0, len(rows), BATCH):
                    batch = windows(series, ends[start : start + BATCH], self.settings.window)
                    output[start : start + BATCH] = module(torch.from_numpy(batch)).numpy()
        if self.settings.network == "paper":
            outputs = logit(np.clip(outputs, *FRACTION_BOUNDS))
        return outputs.mean(axis=0)


def network_series(
    timeline: Timeline, features: tuple[str, ...], settings: RulSettings
) -> tuple[np.ndarray, np.ndarray]:
    """A life's unscaled inputs, (steps, inputs), and the row of the life that each step belongs to."""
    return (segment_series if settings.network == "paper" else snapshot_series)(timeline, features)
