"""The kinds of network: what each reads, what it learns, and how its output becomes time left."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy.special import logit

from bearing_core.domain.plugins import Registry, revision_of
from bearing_core.rul.answers import expected_fraction
from bearing_core.rul.features import feature_changes, feature_columns, feature_table
from bearing_core.rul.inputs import trend_inputs
from bearing_core.rul.monotonicity import rank_features
from bearing_core.rul.regression import EARLY_POWER
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline, spread

if TYPE_CHECKING:
    from bearing_core.learning.networks import Learner

WINDOWS_A_LIFE = 512
FRACTION_BOUNDS = (0.01, 0.99)

Reader = Callable[[np.ndarray], np.ndarray]
"""From steps of a life to their windows, (steps, window, inputs)."""


@dataclass(frozen=True)
class Reading:
    """A life as a network reads it. Windows are made when they are asked for, since all at once are large."""

    step_rows: np.ndarray
    """The row of the life that each step belongs to."""
    windows: Reader

    def steps_at(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.step_rows, rows, side="right") - 1


@dataclass(frozen=True)
class Kind(ABC):
    """All that differs between the values of `rul.network`."""

    settings: RulSettings
    weights: ClassVar[tuple[float, ...]]
    """The shares of the blend that validation may give it, lowest first."""
    anneals: ClassVar[bool] = False

    @abstractmethod
    def rank(self, lives: Sequence[Timeline]) -> dict[str, float]:
        """The candidate features' monotonicity, best first."""

    @abstractmethod
    def read(self, life: Timeline, features: Sequence[str], units: np.ndarray) -> Reading: ...

    @abstractmethod
    def examples(self, life: Timeline, reading: Reading) -> tuple[np.ndarray, ...]:
        """A failed life's training windows, and then what the loss compares the outputs with."""

    @abstractmethod
    def scaling(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each input's offset and scale."""

    @abstractmethod
    def module(self, inputs: int, lives: int = 1) -> "Learner":
        """Untrained, for this many inputs and training lives."""

    @abstractmethod
    def log_seconds(self, outputs: np.ndarray, life: Timeline, rows: np.ndarray) -> np.ndarray:
        """(seeds, rows) -> the same shape, of log time left."""

    @abstractmethod
    def fraction(self, life: Timeline, rows: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """The life fraction that goes with these quantiles of time left."""


class Small(Kind):
    """A small recurrent network of log time left, which reads the episode so far at evenly spaced times."""

    weights: ClassVar[tuple[float, ...]] = (0.0, 0.25, 0.5, 0.75, 1.0)
    anneals = True
    HEAD_START = 0.01
    OUTPUT_LIMIT = 7.0

    def rank(self, lives: Sequence[Timeline]) -> dict[str, float]:
        return rank_features([feature_table(life, denoise=self.settings.denoise)[life.onset :] for life in lives])

    def read(self, life: Timeline, features: Sequence[str], units: np.ndarray) -> Reading:
        clock = np.log(self._clock(life) / np.maximum(life.ages, 1))
        trend = np.column_stack([trend_inputs(life), clock])
        series: dict[int, np.ndarray] = {}

        def windows(rows: np.ndarray) -> np.ndarray:
            starts, back = life.starts[rows], np.linspace(0, 1, self.settings.window)[::-1]
            times = life.ages[rows, None] - life.episode_seconds[rows, None] * back
            seen = np.clip(np.searchsorted(life.ages, times + 1e-6, side="right") - 1, starts[:, None], rows[:, None])
            result = np.empty((*seen.shape, trend.shape[1] + len(features)))
            for start in np.unique(starts).tolist():
                if start not in series:
                    series.clear()
                    series[start] = np.hstack([trend, feature_changes(life, features, units, start)])
                result[starts == start] = series[start][seen[starts == start]]
            return result

        return Reading(np.arange(len(life.ages)), windows)

    def examples(self, life: Timeline, reading: Reading) -> tuple[np.ndarray, ...]:
        rows = np.append(*(spread(life.labelled_rows, WINDOWS_A_LIFE // 2, power=power) for power in (1, EARLY_POWER)))
        clock = self._clock(life)[rows]
        return reading.windows(rows), np.log(life.true_seconds[rows] / clock), life.episode_seconds[rows] / clock

    def scaling(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return windows[:, -1].mean(axis=0), np.maximum(windows[:, -1].std(axis=0), 0.1)

    def module(self, inputs: int, lives: int = 1) -> "Learner":
        from bearing_core.rul.layers import SmallNetwork

        return SmallNetwork(self.settings, inputs, lives)

    def log_seconds(self, outputs: np.ndarray, life: Timeline, rows: np.ndarray) -> np.ndarray:
        return np.clip(outputs, -self.OUTPUT_LIMIT, self.OUTPUT_LIMIT) + np.log(self._clock(life)[rows])

    def fraction(self, life: Timeline, rows: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return expected_fraction(life, rows, seconds)

    def _clock(self, life: Timeline) -> np.ndarray:
        """What the network gives time left as a multiple of."""
        return life.episode_seconds + self.HEAD_START * np.maximum(life.ages, 1)


class Paper(Kind):
    """Paper A's network of the life fraction, which reads consecutive segments. A table has one segment a row."""

    weights = (1.0,)

    def rank(self, lives: Sequence[Timeline]) -> dict[str, float]:
        return rank_features([feature_table(life, denoise=self.settings.denoise) for life in lives])

    def read(self, life: Timeline, features: Sequence[str], units: np.ndarray) -> Reading:
        segments = life.life.long_segments
        if segments is None:
            values, rows = np.nan_to_num(feature_columns(life, features)), np.arange(len(life.ages))
        else:
            # A plug-in's feature has one value a snapshot, which its segments share.
            rows, shared = segments.rows, np.nan_to_num(feature_columns(life, features))
            values = np.column_stack(
                [
                    segments.values[:, segments.names.index(name)] if name in segments.names else shared[rows, column]
                    for column, name in enumerate(features)
                ]
            )
        turning = life.running[rows] == rows
        return consecutive(values[turning].astype(float), rows[turning], self.settings.window)

    def examples(self, life: Timeline, reading: Reading) -> tuple[np.ndarray, ...]:
        fractions = life.true_fraction[reading.step_rows]
        steps = spread(np.flatnonzero(fractions >= 0), WINDOWS_A_LIFE)
        return reading.windows(steps), fractions[steps]

    def scaling(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        span = np.ptp(windows, axis=(0, 1))
        return windows.min(axis=(0, 1)), np.where(span > 0, span, 1)

    def module(self, inputs: int, lives: int = 1) -> "Learner":
        from bearing_core.rul.layers import PaperNetwork

        return PaperNetwork(self.settings)

    def log_seconds(self, outputs: np.ndarray, life: Timeline, rows: np.ndarray) -> np.ndarray:
        # The odds of the fraction are time left over time gone.
        return logit(np.clip(outputs, *FRACTION_BOUNDS)) + np.log(life.clock_seconds(rows))

    def fraction(self, life: Timeline, rows: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return seconds[:, 1] / (seconds[:, 1] + life.clock_seconds(rows))


@dataclass(frozen=True)
class Plugged(Small):
    """A user's module, with the small network's inputs, target and blend."""

    build: Callable[[int, RulSettings], Any]

    def module(self, inputs: int, lives: int = 1) -> "Learner":
        from bearing_core.rul.layers import PluggedNetwork

        return PluggedNetwork(self.build, self.settings, inputs)


class PluggedAlone(Plugged):
    weights = (1.0,)


NETWORKS: Registry[Callable[[RulSettings], Kind]] = Registry("network")
NETWORKS.add("small", Small, module="bearing_core")
NETWORKS.add("paper", Paper, module="bearing_core")


def network(
    module: Callable[..., Any] | None = None, *, name: str | None = None, blend: bool = True, version: int = 1
) -> Any:
    """Make a `torch.nn.Module` a network that `rul.network` can name, in lower case unless `name` is given.

    It is built as `module(inputs, settings)`, with the `rul` settings, and maps standardised windows of an episode,
    (batch, settings.window, inputs), to (batch,): ln(time left / clock), where the clock is the time since `watch` plus
    1% of the age. A method `loss(outputs, true)` replaces the small network's loss. It is blended with the regression
    as far as validation grants, or with `blend=False` answers alone. Raise `version` when what it calls changes.

    >>> import torch
    >>> @network
    ... class Line(torch.nn.Sequential):
    ...     def __init__(self, inputs, settings):
    ...         super().__init__(torch.nn.Flatten(), torch.nn.Linear(settings.window * inputs, 1))
    >>> kind_of(RulSettings(network="line")).module(inputs=3)(torch.zeros(5, 8, 3)).shape
    torch.Size([5])
    """
    if module is None:
        return partial(network, name=name, blend=blend, version=version)
    name, revision = name or module.__name__.lower(), revision_of(module, version)
    NETWORKS.add(
        name, partial(Plugged if blend else PluggedAlone, build=module), module=module.__module__, revision=revision
    )
    return module


def kind_of(settings: RulSettings) -> Kind:
    return NETWORKS.get(settings.network)(settings)


def network_revision(settings: RulSettings) -> str:
    """Of a plug-in's code; empty for the product's own. Raises InputError if there is no such network."""
    return NETWORKS.revision(settings.network)


def consecutive(series: np.ndarray, rows: np.ndarray, length: int) -> Reading:
    """Windows of the `length` steps up to each one, padded with the first. `series` is (steps, inputs)."""
    return Reading(rows, lambda ends: series[np.maximum(ends[:, None] + np.arange(1 - length, 1), 0)])
