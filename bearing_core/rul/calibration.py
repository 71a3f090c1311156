"""Build a model from training lives. Its blend and interval come from lives that its members had not seen."""

from collections.abc import Mapping, Sequence

import numpy as np

from bearing_core.rul.answers import interval
from bearing_core.rul.inputs import INPUTS
from bearing_core.rul.kinds import kind_of
from bearing_core.rul.lifetime import Weibull, fit_weibull
from bearing_core.rul.model import RulModel, blend, network_log_seconds
from bearing_core.rul.network import Network
from bearing_core.rul.plan import MOST_FOLDS, Fold, unit_groups
from bearing_core.rul.regression import EARLY_POWER, PRIOR_LIVES, Prior, Regression, Sample, fit_site
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline


class Calibrator:
    """Assembles the model of any fold, and its baselines, from the trained networks."""

    def __init__(
        self, lives: Mapping[str, Timeline], networks: Sequence[Network], settings: RulSettings, prior: Prior | None
    ) -> None:
        self.prior = prior
        self._lives = lives
        self._networks = {network.job: network for network in networks}
        self._settings = settings
        degraded = {name: life for name, life in lives.items() if life.degraded}
        self._fitted = {name: Sample.of(life, power=EARLY_POWER) for name, life in degraded.items()}
        self._judged = {name: Sample.of(life) for name, life in degraded.items()}
        self._answers: dict[tuple[str, ...], np.ndarray] = {}
        self._regressions: dict[tuple[tuple[str, ...], ...], Regression] = {}

    def networks(self, jobs: Mapping[str, str]) -> dict[str, Network]:
        """The trained networks that a fold names."""
        return {condition: self._networks[job] for condition, job in jobs.items()}

    def model(self, fold: Fold, *, network_weight: float | None = None, reads: tuple[str, ...] = INPUTS) -> RulModel:
        """The model fitted on `fold.training`.

        The options make baselines: a fixed weight in place of the validated one, and a regression on fewer inputs.
        """
        degraded = [name for name in fold.training if name in self._judged]
        true = np.array([self._judged[name].log_seconds for name in degraded])
        regression = network = self._left_out(degraded, reads)
        if network_weight != 0:
            validated = {name: inner.networks for inner in fold.validation for name in inner.held_out}
            network = np.array([self._answer(name, validated[name]) for name in degraded])
        if network_weight is None:
            network_weight = choose_weight(true - regression, true - network, kind_of(self._settings).weights)
        errors = list(true - blend(regression, network, network_weight))
        if self.prior:  # a few lives cannot set an interval by themselves
            errors += [self.prior.log_errors] * round(PRIOR_LIVES * (1 - network_weight))

        return RulModel(
            self._settings,
            *_lifetimes([self._lives[name] for name in fold.training]),
            self._regression(degraded, reads),
            self.networks(fold.networks) if network_weight else {},
            network_weight,
            interval(np.concatenate(errors)),
        )

    def _regression(self, names: Sequence[str], reads: tuple[str, ...]) -> Regression:
        key = tuple(names), reads
        if key not in self._regressions:
            self._regressions[key] = fit_site([self._fitted[name] for name in names], self.prior, reads=reads)
        return self._regressions[key]

    def _left_out(self, names: Sequence[str], reads: tuple[str, ...]) -> np.ndarray:
        """Each life's log time left from a regression fitted on the other units, or on its own if it is alone."""
        answers: dict[str, np.ndarray] = {}
        for group in unit_groups(self._lives, names, MOST_FOLDS):
            regression = self._regression([name for name in names if name not in group] or names, reads)
            answers |= {name: regression.log_seconds(self._judged[name].inputs) for name in group}
        return np.array([answers[name] for name in names])

    def _answer(self, name: str, jobs: Mapping[str, str]) -> np.ndarray:
        key = (name, *jobs.values())
        if key not in self._answers:
            life, rows = self._lives[name], self._judged[name].rows
            self._answers[key] = network_log_seconds(self.networks(jobs), life, rows, self._settings)
        return self._answers[key]


def _lifetimes(lives: Sequence[Timeline]) -> tuple[Weibull, dict[str, Weibull]]:
    """Of the whole fleet and, where it has several, of each operating condition."""
    ages, failed = np.array([life.end_seconds for life in lives]), np.array([life.failed for life in lives])
    fleet, conditions = fit_weibull(ages, failed), np.array([life.life.bearing.condition or "" for life in lives])
    parts = {name: conditions == name for name in sorted(set(conditions.tolist())) if name}
    return fleet, {name: fleet.given(ages[own], failed[own]) for name, own in parts.items() if not own.all()}


def choose_weight(regression_errors: np.ndarray, network_errors: np.ndarray, choices: Sequence[float]) -> float:
    """The best of `choices` if it beats the first by two standard errors, else the first. Errors: (lives, rows)."""
    losses = np.array([np.abs(blend(regression_errors, network_errors, each)).mean(axis=1) for each in choices])
    best = int(losses.mean(axis=1).argmin())
    gains = losses[0] - losses[best]
    return choices[best if gains.mean() > 2 * gains.std() / np.sqrt(max(len(gains) - 1, 1)) else 0]
