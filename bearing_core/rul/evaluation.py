"""Score the trained networks on held-out bearings, beside their baselines, and build the model to store."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from bearing_core.features.monotonicity import rank_features
from bearing_core.life import History
from bearing_core.rul.calibration import Calibrator
from bearing_core.rul.inputs import feature_table
from bearing_core.rul.model import RulModel
from bearing_core.rul.network import Network
from bearing_core.rul.plan import MOST_FOLDS, Fold, Plan, unit_groups
from bearing_core.rul.result import RulResult
from bearing_core.rul.scores import Scores, fraction_errors, log_time_error, over_bearings, score_life
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline, timelines

PREDICTED = ["life_fraction", "rul_seconds", "rul_low_seconds", "rul_high_seconds"]
SPREAD_SCORES = ["rmse", "mae", "log_time_error", "coverage"]

Tabulate = Callable[[RulModel, str], pd.DataFrame]


def evaluate(
    plan: Plan, networks: Sequence[Network], histories: Sequence[History], settings: RulSettings
) -> RulResult:
    """Judge each fold of `plan`. `networks` are the results of its jobs, in any order."""
    lives = timelines(histories, settings)
    by_name = {history.life.bearing.id: history for history in histories}
    calibrator = Calibrator(lives, networks, settings)

    def tabulate(model: RulModel, name: str) -> pd.DataFrame:
        return _beside_truth(model.predict(by_name[name]), lives[name])

    tables: dict[str, pd.DataFrame] = {}
    others: dict[str, dict[str, dict[str, Scores]]] = defaultdict(lambda: defaultdict(dict))
    for fold in plan.folds:
        model = calibrator.model(fold)
        tables |= {name: tabulate(model, name) for name in fold.held_out}
        failed = [name for name in fold.held_out if lives[name].failed]
        for name in failed:
            others["baselines"]["constant"][name] = fraction_errors(0.5, tables[name]["life_fraction_true"])
        for (section, label), other in _other_models(calibrator, fold, model).items():
            for name in failed:
                table = tables[name] if other is model else tabulate(other, name)
                others[section][label][name] = (
                    fraction_errors(table["life_fraction"], table["life_fraction_true"])
                    if section == "comparison"
                    else score_life(table)
                )

    final = calibrator.model(plan.final)
    failed = sorted(name for name in tables if lives[name].failed)
    scores: dict[str, Any] = {
        "protocol": plan.protocol,
        "missed_alarms": sum(not lives[name].warned for name in failed),
        **over_bearings({name: score_life(tables[name]) for name in failed}),
        "network_weight": final.network_weight,
        "seeds": _spread(list(others.pop("seeds", {}).values()), settings.seeds),
    }
    for section, models in others.items():
        scores[section] = {label: over_bearings(bearings) for label, bearings in models.items()}

    if plan.protocol == "split":
        out_of_fold = _validate(calibrator, plan.final, lives, tabulate)
    else:
        out_of_fold = {name: log_time_error(tables[name]) for name in failed}
    teachers = [lives[name] for name in plan.final.training if lives[name].warned]
    return RulResult(
        model=final,
        table=pd.concat([tables[name] for name in sorted(tables)], ignore_index=True),
        scores=scores,
        out_of_fold=out_of_fold,
        monotonicity=rank_features([feature_table(life, denoise=settings.denoise) for life in teachers]),
    )


def _beside_truth(predicted: pd.DataFrame, timeline: Timeline) -> pd.DataFrame:
    table = pd.concat([timeline.life.clock, predicted[PREDICTED]], axis=1)
    table.insert(0, "bearing", timeline.life.bearing.id)
    table.insert(table.columns.get_loc("rul_seconds"), "life_fraction_true", timeline.true_fraction)
    return table.assign(rul_seconds_true=timeline.true_seconds)


def _other_models(calibrator: Calibrator, fold: Fold, model: RulModel) -> dict[tuple[str, str], RulModel]:
    """What `model` is compared with, by section and label of the scores."""
    alone = model if model.network_weight == 1 else calibrator.model(fold, network_weight=1.0)
    models = {
        ("baselines", "time_only"): calibrator.model(fold, network_weight=0.0, time_only=True),
        ("baselines", "curve"): calibrator.model(fold, network_weight=0.0),
        ("baselines", "network"): alone,
    }
    for seed in range(model.settings.seeds if model.settings.seeds > 1 else 0):
        single = {
            key: replace(net, weights=net.weights[seed : seed + 1]) for key, net in model.networks.items()
        }
        models["seeds", str(seed)] = replace(model, networks=single)
    for label, jobs in fold.rivals.items():
        same = jobs == fold.networks
        models["comparison", label] = alone if same else replace(alone, networks=calibrator.networks(jobs))
    return models


def _spread(seeds: Sequence[Mapping[str, Scores]], count: int) -> dict[str, Any]:
    """Standard deviations, over models that keep one seed each, of the mean scores and of each bearing's."""

    def deviation(scores: Sequence[Mapping[str, Any]]) -> Scores:
        spread = pd.DataFrame(list(scores), columns=SPREAD_SCORES).astype(float).std()
        return {name: None if pd.isna(value) else float(value) for name, value in spread.items()}

    return {
        "count": count,
        "spread": deviation([over_bearings(bearings) for bearings in seeds]),
        "bearings": {
            name: deviation([bearings[name] for bearings in seeds]) for name in (seeds[0] if seeds else ())
        },
    }


def _validate(
    calibrator: Calibrator, fold: Fold, lives: Mapping[str, Timeline], tabulate: Tabulate
) -> dict[str, float]:
    """Each failed training life's log time error, with the validation network that had not seen it."""
    errors = {}
    for inner in fold.validation:
        for group in unit_groups(lives, inner.held_out, MOST_FOLDS // len(fold.validation)):
            training = tuple(name for name in fold.training if name not in group)
            model = calibrator.model(Fold(training, group, inner.networks, fold.validation))
            errors |= {name: log_time_error(tabulate(model, name)) for name in group if lives[name].failed}
    return dict(sorted(errors.items()))
