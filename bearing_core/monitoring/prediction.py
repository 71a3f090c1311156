"""Judging a fleet with a stored model: no server, no cluster and no training data."""

import os
from dataclasses import asdict, dataclass

import pandas as pd

from bearing_core.domain.errors import InputError
from bearing_core.extractors.settings import ALGORITHM_VERSION
from bearing_core.lives.following import follow_life
from bearing_core.lives.measuring import decompose
from bearing_core.lives.plans import LifePlan, check_rates
from bearing_core.monitoring.fleet import open_fleet
from bearing_core.monitoring.marks import plan_fleet, with_marks
from bearing_core.monitoring.outlook import Outlook, as_of_newest, judge_together, require_usable, without_old_segments
from bearing_core.recordings.dataset import Dataset
from bearing_core.store.champions import champion_of, champions
from bearing_core.store.layout import Store, open_store
from bearing_core.store.models import Model, read_model
from bearing_core.store.runs import new_run_id, read_summary


@dataclass(frozen=True)
class Predictor:
    """A store's champions, or one chosen model."""

    store: Store
    chosen: Model | None

    def predict(self, dataset: Dataset | str | os.PathLike[str], *, workers: int | None = None) -> pd.DataFrame:
        """One row a bearing, at its newest snapshot, with the fields of `bearing predict --json`.

        Rows are indexed by the bearing's id, which the column `bearing` repeats; `model` names the run.
        """
        dataset = dataset if isinstance(dataset, Dataset) else open_fleet(dataset, self.store.uri)
        model = self.model_for(dataset)
        outlooks = judge_fleet(self.store, model, plan_for(self.store, model, dataset), workers=workers)
        rows = [{"bearing": name, **asdict(outlook.state), "model": model.run_id} for name, outlook in outlooks.items()]
        return pd.DataFrame(rows, index=list(outlooks))

    def model_for(self, dataset: Dataset) -> Model:
        """The chosen model, else the champion of the dataset's name, else the store's only champion."""
        if self.chosen is not None:
            return self.chosen
        champion = champion_of(self.store, dataset.name, simulated=dataset.simulated)
        if champion is None:
            others = champions(self.store)
            fit = [other for other in others if dataset.simulated or not other.simulated] or others
            if len(fit) != 1:
                found = ", ".join(f"{other.run_id} for '{other.dataset}'" for other in fit) or "none"
                raise InputError(
                    f"{self.store.uri} has no champion for '{dataset.name}' (its champions: {found}); "
                    "train one with `bearing run`, or choose one with --model"
                )
            champion = fit[0]
        return read_model(self.store, champion.run_id)


def load_model(store_uri: str | os.PathLike[str], model: str | None = None) -> Predictor:
    """The champions of a store, or with `model`, the run of that id."""
    store = open_store(os.fspath(store_uri))
    if model is not None:
        read_summary(store, model)
    return Predictor(store, None if model is None else read_model(store, model))


def plan_for(store: Store, model: Model, dataset: Dataset) -> list[LifePlan]:
    """The dataset's lives as the model needs them. Raises InputError, naming the difference, if it cannot."""
    name = f"model {model.run_id}"
    model.require_plugins()
    if model.simulated and not dataset.simulated:
        raise InputError(f"{name} was trained on simulated data, and never serves real data: use `bearing run` first")
    if (model.recipe is None) != bool(dataset.trends):
        kinds = ("a trend table", "waveforms") if model.recipe is None else ("waveforms", "a trend table")
        raise InputError(f"{name} was trained on {kinds[0]}, and {dataset.name} is {kinds[1]}")
    present = {column.casefold(): column for trend in dataset.trends.values() for column in trend.values}
    if missing := [column for column in model.columns if present and column.casefold() not in present]:
        raise InputError(
            f"{name} needs the columns {', '.join(missing)}, which {dataset.name} lacks; "
            f"its usable columns are {', '.join(present.values())} (`bearing inspect` says why any are left out)"
        )
    if model.recipe is None:
        return plan_fleet(store, dataset, None)
    if model.recipe.version > ALGORITHM_VERSION:
        raise InputError(f"{name} uses features of version {model.recipe.version}, which this release lacks")
    if all(bearing.sensor and bearing.sensor.sample_rate < model.recipe.sample_rate for bearing in dataset.bearings):
        check_rates(dataset, model.recipe, wanted_by=name)
    return plan_fleet(store, dataset, model.recipe.on_any_device())


def judge_fleet(store: Store, model: Model, plans: list[LifePlan], *, workers: int | None) -> dict[str, Outlook]:
    """Every bearing's outlook, as of the fleet's newest snapshot. Nothing is archived."""
    run_id = new_run_id()
    decompose(store, plans, run_id=run_id, workers=workers)
    histories = [
        without_old_segments(follow_life(store, plan, model.settings, run_id=run_id, keep=False)) for plan in plans
    ]
    if not any(plan.marks.after for plan in plans):
        require_usable(histories)
    outlooks = as_of_newest(judge_together(histories, model.settings.health, model))
    return {plan.bearing.id: with_marks(outlooks[plan.bearing.id], plan.marks) for plan in plans}
