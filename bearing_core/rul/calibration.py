"""Build a model from training lives. Its blend and interval come from lives that its members had not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bearing_core.rul.curve import Curve, fit_curve
from bearing_core.rul.inputs import curve_inputs
from bearing_core.rul.lifetime import fit_weibull
from bearing_core.rul.model import QUANTILES, RulModel, blend, network_logits
from bearing_core.rul.network import Network
from bearing_core.rul.plan import MOST_FOLDS, Fold, unit_groups
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline, evenly

ROWS_A_LIFE = 64
NETWORK_WEIGHTS = (0.25, 0.375, 0.5, 0.625, 0.75)
"""A handful of lives cannot show that either member is useless."""


@dataclass(frozen=True)
class _Sample:
    """Rows of one life, from the onset to just before failure."""

    rows: np.ndarray
    inputs: np.ndarray
    fractions: np.ndarray
    log_odds: np.ndarray
    """log(true time left / clock): the logit that would give the right time."""


class Calibrator:
    """Assembles the model of any fold, and its baselines, from the trained networks."""

    def __init__(self, lives: Mapping[str, Timeline], networks: Sequence[Network], settings: RulSettings) -> None:
        self._lives = lives
        self._networks = {network.job: network for network in networks}
        self._settings = settings
        self._samples = {name: _sample(life) for name, life in lives.items() if life.degraded}
        self._answers: dict[tuple[str, ...], np.ndarray] = {}

    def networks(self, jobs: Mapping[str, str]) -> dict[str, Network]:
        """The trained networks that a fold names."""
        return {condition: self._networks[job] for condition, job in jobs.items()}

    def model(self, fold: Fold, *, network_weight: float | None = None, time_only: bool = False) -> RulModel:
        """The model fitted on `fold.training`.

        The options make baselines: a fixed weight in place of the validated one, and a curve blind to levels.
        """
        degraded = [name for name in fold.training if name in self._samples]
        curve = self._left_out_curves(degraded, time_only)
        validated = {name: inner.networks for inner in fold.validation for name in inner.held_out}
        network = np.array([self._answer(name, validated[name]) for name in degraded])
        fractions = np.array([self._samples[name].fractions for name in degraded])

        if network_weight is None:
            choices = (1.0,) if self._settings.network == "paper" else NETWORK_WEIGHTS
            network_weight = min(choices, key=lambda w: _mean_rmse(expit(blend(curve, network, w)), fractions))
        errors = np.array([self._samples[name].log_odds for name in degraded]) - blend(curve, network, network_weight)

        lives = [self._lives[name] for name in fold.training]
        fleet = fit_weibull(np.array([life.end_seconds for life in lives]), np.array([life.failed for life in lives]))
        return RulModel(
            self._settings,
            fleet,
            self._curve(degraded, time_only),
            self.networks(fold.networks),
            network_weight,
            tuple(np.quantile(errors, QUANTILES).tolist()),
        )

    def _curve(self, names: Sequence[str], time_only: bool) -> Curve:
        inputs = np.array([self._samples[name].inputs for name in names])
        fractions = np.array([self._samples[name].fractions for name in names])
        return fit_curve(inputs[..., :1] if time_only else inputs, fractions)

    def _left_out_curves(self, names: Sequence[str], time_only: bool) -> np.ndarray:
        """Each life's logits from a curve fitted on the other units, or on its own if it is alone."""
        logits: dict[str, np.ndarray] = {}
        for group in unit_groups(self._lives, names, MOST_FOLDS):
            curve = self._curve([name for name in names if name not in group] or names, time_only)
            logits |= {name: curve.logits(self._samples[name].inputs) for name in group}
        return np.array([logits[name] for name in names])

    def _answer(self, name: str, jobs: Mapping[str, str]) -> np.ndarray:
        key = (name, *jobs.values())
        if key not in self._answers:
            life, rows = self._lives[name], self._samples[name].rows
            self._answers[key] = network_logits(self.networks(jobs), life, rows, self._settings)
        return self._answers[key]


def _sample(life: Timeline) -> _Sample:
    rows = evenly(np.flatnonzero(life.true_fraction > 0), ROWS_A_LIFE)
    since_onset = rows - life.onset
    log_odds = np.log(life.true_seconds[rows] / life.clock_seconds[since_onset])
    return _Sample(rows, curve_inputs(life)[since_onset], life.true_fraction[rows], log_odds)


def _mean_rmse(predicted: np.ndarray, true: np.ndarray) -> float:
    return float(np.sqrt(((predicted - true) ** 2).mean(axis=1)).mean())
