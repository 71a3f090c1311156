"""The few-parameter member: a robust regression of log time left, which starts from what other lives taught."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bearing_core.rul.inputs import AGE, INPUTS, PORTABLE, trend_inputs
from bearing_core.rul.timeline import Timeline, spread

ROWS_A_LIFE = 64
EARLY_POWER = 2.5
"""Fits take an episode's early rows more densely, or short lives, all of whose rows are early, would rule there."""
PRIOR_LIVES = 6
"""The public lives count as this many of a site's own."""
RIDGE = 0.02
AGE_SLOPE, AGE_LIVES = -0.5, 2.0
"""On one site, time left is expected to grow as the square root of age, with the weight of this many lives."""
TIME_ONLY = ("clock", "age")


@dataclass(frozen=True)
class Sample:
    """Rows of one failed life's episodes."""

    rows: np.ndarray
    inputs: np.ndarray
    log_seconds: np.ndarray
    """Of the true time left."""

    @classmethod
    def of(cls, life: Timeline, *, power: float = 1) -> "Sample":
        rows = spread(life.labelled_rows, ROWS_A_LIFE, power=power)
        return cls(rows, trend_inputs(life)[rows], np.log(life.true_seconds[rows]))


@dataclass(frozen=True)
class Regression:
    """log(time left / age) = intercept + slopes · INPUTS, each held within the range that was fitted."""

    intercept: float
    slopes: tuple[float, ...]
    lowest: tuple[float, ...]
    highest: tuple[float, ...]

    def log_seconds(self, inputs: np.ndarray) -> np.ndarray:
        """(n, INPUTS) -> (n,)."""
        within = np.clip(inputs, self.lowest, self.highest)
        return np.maximum(inputs[:, AGE], self.lowest[AGE]) + self.intercept + within @ np.array(self.slopes)


@dataclass(frozen=True)
class Prior:
    """A regression on the PORTABLE inputs, and how sure it is."""

    regression: Regression
    information: tuple[tuple[float, ...], ...]
    """What an average life tells of the intercept and those slopes: the curvature of its loss."""
    log_errors: tuple[float, ...]
    """Evenly spaced quantiles of log(true / predicted time left), on rigs that were left out in turn."""


def fit_portable(samples: Sequence[Sample]) -> tuple[Regression, np.ndarray]:
    """A regression for any machine, and its `information`."""
    inputs, targets = _stacked(samples)
    design, others = np.column_stack([np.ones(len(inputs)), inputs[:, :PORTABLE]]), (0.0,) * (len(INPUTS) - PORTABLE)
    (intercept, *slopes), information = _huber(design, targets, np.zeros(1 + PORTABLE), RIDGE * np.eye(1 + PORTABLE))
    lowest, highest = ((*bound(design[:, 1:], axis=0).tolist(), *others) for bound in (np.min, np.max))
    return Regression(intercept, (*slopes, *others), lowest, highest), information / len(samples)


def fit_site(samples: Sequence[Sample], prior: Prior | None, *, reads: Sequence[str] = INPUTS) -> Regression:
    """The regression of a site's own lives, drawn towards `prior`. Inputs that it never `reads` get no slope."""
    inputs, targets = _stacked(samples)
    lowest, highest, centre = inputs.min(axis=0), inputs.max(axis=0), inputs.mean(axis=0)
    centre[:PORTABLE] = 0  # so that the prior's intercept is that of the site's average life
    expected, precision = np.zeros(1 + len(INPUTS)), RIDGE * np.eye(1 + len(INPUTS))
    expected[1 + AGE], precision[1 + AGE, 1 + AGE] = AGE_SLOPE, AGE_LIVES
    if prior:
        public = prior.regression
        expected[: 1 + PORTABLE] = public.intercept, *public.slopes[:PORTABLE]
        precision[: 1 + PORTABLE, : 1 + PORTABLE] += PRIOR_LIVES * np.array(prior.information)
        lowest[:PORTABLE] = np.minimum(lowest, public.lowest)[:PORTABLE]
        highest[:PORTABLE] = np.maximum(highest, public.highest)[:PORTABLE]

    free = np.array([True, *(name in reads for name in INPUTS)])
    design, own = np.column_stack([np.ones(len(inputs)), inputs - centre])[:, free], precision[np.ix_(free, free)]
    weights = np.zeros(len(free))
    weights[free] = _huber(design, targets, np.linalg.solve(own, precision[free] @ expected), own)[0]
    intercept = float(weights[0] - centre @ weights[1:])
    return Regression(intercept, *(tuple(each.tolist()) for each in (weights[1:], lowest, highest)))


def _stacked(samples: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
    inputs = np.vstack([sample.inputs for sample in samples])
    return inputs, np.concatenate([sample.log_seconds for sample in samples]) - inputs[:, AGE]


def _huber(
    design: np.ndarray, targets: np.ndarray, expected: np.ndarray, precision: np.ndarray
) -> tuple[list[float], np.ndarray]:
    """Minimise each life's mean Huber loss under a Gaussian prior, by reweighted least squares."""
    weights = expected
    for _ in range(20):
        weighted = design.T / np.maximum(np.abs(targets - design @ weights), 1) / ROWS_A_LIFE
        information = weighted @ design
        weights = np.linalg.solve(information + precision, weighted @ targets + precision @ expected)
    return weights.tolist(), information
