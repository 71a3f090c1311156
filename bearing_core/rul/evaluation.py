"""Score the trained networks on held-out bearings, beside their baselines, and build the model to store."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bearing_core.domain.life import History
from bearing_core.rul.answers import interval
from bearing_core.rul.calibration import Calibrator
from bearing_core.rul.kinds import kind_of
from bearing_core.rul.model import RulModel
from bearing_core.rul.network import Network
from bearing_core.rul.plan import MOST_FOLDS, Fold, Plan, Protocol, plan_networks, unit_groups
from bearing_core.rul.public import shipped
from bearing_core.rul.regression import TIME_ONLY
from bearing_core.rul.scores import (
    SEED_SCORES,
    Scores,
    fraction_errors,
    log_time_error,
    over_bearings,
    over_seeds,
    score_life,
)
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline, timelines

PREDICTED = ["life_fraction", "rul_seconds", "rul_low_seconds", "rul_high_seconds"]

Tabulate = Callable[[RulModel, str], pd.DataFrame]
Variants = Callable[[Calibrator, Fold, RulModel], dict[str, RulModel]]


@dataclass(frozen=True)
class RulResult:
    """The model to store, and how well its method did on bearings that it had not seen."""

    model: RulModel
    table: pd.DataFrame
    """`rul.parquet`: predicted and true values at every snapshot of the held-out bearings."""
    scores: dict[str, Any]
    """Ready for JSON. `protocol`, `missed_alarms`, the mean of each score of `score_life`, and:

    - `bearings`: the same scores by bearing;
    - `baselines`: `constant`, `time_only`, `curve` (the regression), `network` and `public` (the shipped model), each
      with its scores and its `bearings`;
    - `seeds`: `count`, the main scores' `spread` (standard deviation; None for one seed), and its `bearings`;
    - `network_weight`: the network's share of the stored model's blend;
    - `comparison`, if asked for: by method, `rmse`, `mae` and `bearings`.
    """
    out_of_fold: dict[str, float]
    """By failed training bearing, the log time error of a model fitted without it."""
    monotonicity: dict[str, float]
    """Each candidate feature's index on the stored model's training lives, best first."""


def evaluate(plan: Plan, networks: Sequence[Network], histories: Sequence[History], settings: RulSettings) -> RulResult:
    """Judge each fold of `plan`. `networks` are the results of its jobs, in any order."""
    lives = timelines(histories, settings)
    by_name = {history.life.bearing.id: history for history in histories}
    calibrator = Calibrator(lives, networks, settings, shipped().prior_for(life.life for life in lives.values()))

    def tabulate(model: RulModel, name: str) -> pd.DataFrame:
        return _beside_truth(model.predict(by_name[name]), lives[name])

    def judge(variants: Variants, score: Callable[[pd.DataFrame], Scores]) -> dict[str, dict[str, Scores]]:
        """By variant and failed bearing, the scores of each fold's variants of its model."""
        scores: dict[str, dict[str, Scores]] = defaultdict(dict)
        for fold, model in fitted:
            for label, variant in variants(calibrator, fold, model).items():
                scores[label] |= {name: score(tabulate(variant, name)) for name in fold.held_out if lives[name].failed}
        return {label: dict(sorted(bearings.items())) for label, bearings in scores.items()}

    fitted = [(fold, calibrator.model(fold)) for fold in plan.folds]
    final = calibrator.model(plan.final)
    tables = {name: tabulate(model, name) for fold, model in fitted for name in fold.held_out}
    failed = sorted(name for name in tables if lives[name].failed)
    constant = {name: fraction_errors(tables[name].assign(life_fraction=0.5)) for name in failed}
    baselines = {"constant": constant, **judge(_baselines, score_life)}
    scores: dict[str, Any] = {
        "protocol": plan.protocol,
        "missed_alarms": sum(not lives[name].degraded for name in failed),
        **over_bearings({name: score_life(tables[name]) for name in failed}),
        "baselines": {label: over_bearings(bearings) for label, bearings in baselines.items()},
        "seeds": {"count": settings.seeds, **over_seeds(list(judge(_single_seeds, score_life).values()))},
        "network_weight": final.network_weight,
    }
    if settings.compare:
        rivals = judge(_rivals, fraction_errors)
        scores["comparison"] = {label: over_bearings(bearings) for label, bearings in rivals.items()}

    if plan.protocol == "split":
        out_of_fold = _validate(calibrator, plan.final, lives, tabulate)
    else:
        out_of_fold = {name: log_time_error(tables[name]) for name in failed}
    training_lives = [lives[name] for name in plan.final.training if lives[name].degraded]
    return RulResult(
        model=final,
        table=pd.concat([tables[name] for name in sorted(tables)], ignore_index=True),
        scores=scores,
        out_of_fold=out_of_fold,
        monotonicity=kind_of(settings).rank(training_lives),
    )


def train_and_evaluate(
    histories: Sequence[History], settings: RulSettings, *, protocol: Protocol, seed: int
) -> RulResult:
    """A run's whole remaining-life stage, in one process."""
    from bearing_core.rul.fitting import train_network

    plan = plan_networks(histories, settings, protocol=protocol, seed=seed)
    return evaluate(plan, [train_network(job, histories, settings) for job in plan.jobs], histories, settings)


def out_of_fold_scores(histories: Sequence[History], settings: RulSettings, *, protocol: Protocol, seed: int) -> Scores:
    """Every score, on training lives that were left out. With `network_` in front, those of the network alone.

    Only the networks that this takes are trained, and no test life is scored.
    """
    from bearing_core.rul.fitting import train_network

    plan, lives = plan_networks(histories, settings, protocol=protocol, seed=seed), timelines(histories, settings)
    folds = list(_validation_folds(plan.final, lives) if plan.protocol == "split" else plan.folds)
    needed = {job for fold in folds for each in (fold, *fold.validation) for job in each.networks.values()}
    networks = [train_network(job, histories, settings) for job in plan.jobs if job.name in needed]
    calibrator = Calibrator(lives, networks, settings, shipped().prior_for(life.life for life in lives.values()))
    by_name = {history.life.bearing.id: history for history in histories}

    def judge(weight: float | None) -> dict[str, Any]:
        models = [(fold, calibrator.model(fold, network_weight=weight)) for fold in folds]
        scored = {name: model for fold, model in models for name in fold.held_out if lives[name].failed}
        return over_bearings(
            {
                name: score_life(_beside_truth(scored[name].predict(by_name[name]), lives[name]))
                for name in sorted(scored)
            }
        )

    blended, alone = judge(None), judge(1.0)
    del blended["bearings"]
    return blended | {f"network_{name}": alone[name] for name in SEED_SCORES}


def _beside_truth(predicted: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    table = pd.concat([timeline.life.clock, predicted[PREDICTED]], axis=1)
    table.insert(0, "bearing", timeline.life.bearing.id)
    table.insert(table.columns.get_loc("rul_seconds"), "life_fraction_true", timeline.true_fraction)
    return table.assign(rul_seconds_true=timeline.true_seconds)


def _baselines(calibrator: Calibrator, fold: Fold, model: RulModel) -> dict[str, RulModel]:
    curve = calibrator.model(fold, network_weight=0.0)
    baselines = {
        "time_only": calibrator.model(fold, network_weight=0.0, reads=TIME_ONLY),
        "curve": curve,
        "network": calibrator.model(fold, network_weight=1.0),
    }
    if prior := calibrator.prior:
        baselines["public"] = replace(curve, regression=prior.regression, log_interval=interval(prior.log_errors))
    return baselines


def _single_seeds(calibrator: Calibrator, fold: Fold, model: RulModel) -> dict[str, RulModel]:
    def keeping(seed: int) -> dict[str, Network]:
        return {key: replace(net, weights=(net.weights[seed],)) for key, net in model.networks.items()}

    return {str(seed): replace(model, networks=keeping(seed)) for seed in range(model.settings.seeds)}


def _rivals(calibrator: Calibrator, fold: Fold, model: RulModel) -> dict[str, RulModel]:
    return {
        label: replace(model, networks=calibrator.networks(jobs), network_weight=1.0)
        for label, jobs in fold.rivals.items()
    }


def _validate(
    calibrator: Calibrator, fold: Fold, lives: Mapping[str, Timeline], tabulate: Tabulate
) -> dict[str, float]:
    """Each failed training life's log time error, with the validation network that had not seen it."""
    errors: dict[str, float] = {}
    for inner in _validation_folds(fold, lives):
        model = calibrator.model(inner)
        errors |= {name: log_time_error(tabulate(model, name)) for name in inner.held_out if lives[name].failed}
    return dict(sorted(errors.items()))


def _validation_folds(fold: Fold, lives: Mapping[str, Timeline]) -> Iterator[Fold]:
    for inner in fold.validation:
        for group in unit_groups(lives, inner.held_out, MOST_FOLDS // len(fold.validation)):
            training = tuple(name for name in fold.training if name not in group)
            yield Fold(training, group, inner.networks, fold.validation)
