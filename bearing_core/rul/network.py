"""A trained network, with all that it needs to read a life."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bearing_core.rul.kinds import Reading, kind_of
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline

if TYPE_CHECKING:
    from torch import nn

BATCH = 512
SCALED_LIMIT = 6.0
"""Scaled inputs are clipped here, far outside what training saw."""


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
    units: np.ndarray = field(default_factory=lambda: np.empty(0))
    """See `feature_units`."""

    def scaled(self, inputs: np.ndarray) -> np.ndarray:
        """Inputs as the module reads them."""
        return np.clip((inputs - self.offset) / self.scale, -SCALED_LIMIT, SCALED_LIMIT)

    def log_seconds(self, timeline: Timeline, rows: np.ndarray) -> np.ndarray:
        """Log time left at rows in an episode, averaged over the seeds. (rows,)."""
        kind = kind_of(self.settings)
        reading = kind.read(timeline, self.features, self.units)
        outputs = self.outputs(partial(kind.module, len(self.scale)), reading, rows)
        return kind.log_seconds(outputs, timeline, rows).mean(axis=0)

    def outputs(self, build: Callable[[], "nn.Module"], reading: Reading, rows: np.ndarray) -> np.ndarray:
        """(seeds, rows)."""
        import torch

        from bearing_core.learning.networks import isolated, restore

        steps, outputs = reading.steps_at(rows), np.empty((len(self.weights), len(rows)))
        with isolated():
            # In double precision, so that a row does not depend on the batch around it.
            modules = [restore(build, weights).double() for weights in self.weights]
            for start in range(0, len(rows), BATCH):
                batch = torch.from_numpy(self.scaled(reading.windows(steps[start : start + BATCH])))
                outputs[:, start : start + BATCH] = [module(batch).numpy() for module in modules]
        return outputs


def condition_of(timeline: Timeline, settings: RulSettings) -> str:
    """Which network serves this life. Where conditions are pooled or not given, the one named ""."""
    return (timeline.life.bearing.condition or "") if settings.per_condition else ""


def serving(networks: Mapping[str, Network], timeline: Timeline, settings: RulSettings) -> list[Network]:
    """The network for this life's condition, or all of them where it has none."""
    own = networks.get(condition_of(timeline, settings))
    return [own] if own else list(networks.values())
