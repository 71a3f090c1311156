"""Why paper A's network does not beat a constant, and why paper B's chart alarms just after its baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from bearing_core.domain.life import History, Life
from bearing_core.health.assess import assess
from bearing_core.health.fusion import calibrate
from bearing_core.health.healthy_model import WINDOW, fit_healthy_model
from bearing_core.health.index import FIXED_OBSERVATIONS, new_index
from bearing_core.health.settings import EARLY_SNAPSHOTS, HealthSettings
from bearing_core.learning.networks import restore
from bearing_core.learning.training import train
from bearing_core.rul.fitting import BATCH
from bearing_core.rul.kinds import Paper
from bearing_core.rul.layers import PaperNetwork
from bearing_core.rul.monotonicity import select_features
from bearing_core.rul.network import SCALED_LIMIT
from bearing_core.rul.timeline import Timeline
from bearing_core.settings import Settings, load_settings
from benchmarks.accuracy.lives import Labelled, labelled_lives, load_lives, print_table
from benchmarks.accuracy.onsets import XJTU_SY_WINDOWS

PAPER = load_settings(preset="paper")
KIND = Paper(PAPER.rul)
SCORED_WINDOWS = 128


def fit_in_stages(windows: np.ndarray, fractions: np.ndarray, stages: Sequence[int]) -> Iterator[torch.nn.Module]:
    """One training, and the network as it was after each of these numbers of steps."""
    kept, steps = [], iter(range(stages[-1]))

    class Watched(PaperNetwork):
        def loss(self, *batch: torch.Tensor) -> torch.Tensor:
            if next(steps) in stages:
                kept.append({name: value.numpy().copy() for name, value in self.state_dict().items()})
            return super().loss(*batch)

    options = {"steps": stages[-1], "batch_size": BATCH, "learning_rate": PAPER.rul.learning_rate, "seed": 0}
    kept.append(train(lambda: Watched(PAPER.rul), None, [windows, fractions], **options))
    return (restore(lambda: PaperNetwork(PAPER.rul), weights) for weights in kept)


def score_condition(lives: Sequence[Timeline], stages: Sequence[int], *, own_range: bool) -> Iterator[dict]:
    """The RMSE on each life. With `own_range`, a life is scaled by its own extremes, which lie in its future."""
    training = [life for life in lives if life.life.bearing.split == "train"]
    features = select_features(KIND.rank(training), at_least=PAPER.rul.features)
    examples = {life.life.bearing: KIND.examples(life, KIND.read(life, features, np.empty(0))) for life in lives}
    shared = KIND.scaling(np.concatenate([examples[life.life.bearing][0] for life in training]))
    for bearing, (windows, fractions) in examples.items():
        offset, scale = KIND.scaling(windows) if own_range else shared
        examples[bearing] = ((windows - offset) / scale).clip(-SCALED_LIMIT, SCALED_LIMIT), fractions
    pooled = map(np.concatenate, zip(*(examples[life.life.bearing] for life in training), strict=True))
    for steps, network in zip(stages, fit_in_stages(*pooled, stages), strict=True):
        for bearing, both in examples.items():
            windows, fractions = (each[:: len(each) // SCORED_WINDOWS] for each in both)
            answers = network(torch.tensor(windows, dtype=torch.float32)).numpy().clip(0, 1)
            errors = {"network": answers - fractions, "constant": 0.5 - fractions}
            yield {"steps": steps, "split": bearing.split} | {k: np.sqrt(np.mean(e**2)) for k, e in errors.items()}


def with_whole_life_onset(life: Timeline) -> Timeline:
    """The paper's median + 3σ as it is written: of the whole series, future included."""
    levels = life.life.levels.iloc[:, 0].to_numpy()
    above = np.flatnonzero(levels > np.median(levels) + 3 * levels.std())
    return replace(life, episodes=tuple((int(row), len(levels)) for row in above[:1]))


def network_table(lives: Sequence[Life]) -> pd.DataFrame:
    histories: list[History] = [assess(life, HealthSettings(), seed=0) for life in lives]
    preset = [Timeline.of(history, PAPER.rul) for history in histories]
    unlabelled = [each.life.bearing.id for each in preset if not with_whole_life_onset(each).degraded]
    print(f"\nWith the onset from the whole life, these have nothing to label: {', '.join(unlabelled)}")
    readings = {
        "the preset": ((100, PAPER.rul.steps, 3 * PAPER.rul.steps), False),
        "each life scaled by its own range": ((PAPER.rul.steps,), True),
    }
    rows = []
    for reading, (stages, own_range) in readings.items():
        for condition in sorted({life.bearing.condition for life in lives}):
            own = [each for each in preset if each.degraded and each.life.bearing.condition == condition]
            rows += [{"reading": reading, **row} for row in score_condition(own, stages, own_range=own_range)]
    table = pd.DataFrame(rows).pivot_table(["network", "constant"], ["reading", "steps"], "split", sort=False)
    return table.set_axis([f"{model}, {split} lives" for model, split in table], axis=1)


def outside_limits(labelled: Labelled, *, own_limits: bool, shuffled: bool) -> tuple[float, float]:
    """The shares of healthy snapshots, and of later ones, outside the chart. Shuffling the healthy removes drift.

    With `own_limits` the chart is set on the observations that were fitted, as in the paper.
    """
    life, segments = labelled.life, labelled.life.imf_segments
    rows = np.arange(len(life))
    if shuffled:
        rows[: labelled.onset] = np.random.default_rng(0).permutation(labelled.onset)
    values = life.features.to_numpy()[:, None] if segments is None else np.stack(np.split(segments.values, len(life)))
    baseline, later = np.concatenate(values[rows[:EARLY_SNAPSHOTS]]), np.concatenate(values[rows[EARLY_SNAPSHOTS:]])
    index = replace(new_index(values.shape[2]), healthy=baseline, trailing=baseline[1 - WINDOW :])
    if own_limits:
        model = fit_healthy_model(baseline[:FIXED_OBSERVATIONS], PAPER.health, seed=0)
        index = replace(index, model=model, chart=calibrate(model.score(baseline[:FIXED_OBSERVATIONS])))
    else:
        index = index.refit(PAPER.health, seed=0)
    *_, fused, lower, upper = index.score(later, np.full(len(life) - EARLY_SNAPSHOTS, values.shape[1]))[0].T
    healthy, worn = np.split((fused < lower) | (fused > upper), [labelled.onset - EARLY_SNAPSHOTS])
    return healthy.mean(), worn.mean()


def chart_table(lives: Sequence[Labelled]) -> pd.DataFrame:
    rows = []
    for each in (each for each in lives if each.onset >= EARLY_SNAPSHOTS + WINDOW):
        alarm = assess(each.life, PAPER.health, seed=0).alarm_row
        row = {"set": each.rig, "false alarm": alarm is not None and alarm < each.onset}
        for name, own_limits in (("own limits", True), ("preset", False)):
            row[f"{name}: healthy"], row[f"{name}: worn"] = outside_limits(each, own_limits=own_limits, shuffled=False)
            row[f"{name}: shuffled"] = outside_limits(each, own_limits=own_limits, shuffled=True)[0]
        rows.append(row)
    groups = pd.DataFrame(rows).groupby("set")
    return groups.mean().round(2).assign(lives=groups.size())


def main(data: Path) -> None:
    full_rate = Settings().changed({"features.full_rate": True})
    raw = load_lives(data / "xjtu-sy", full_rate)["Bearing1_3"]
    lives = labelled_lives(data, ["xjtu-sy-trends", "pronostia"], full_rate)
    lives.append(Labelled("Bearing1_3, raw", raw, XJTU_SY_WINDOWS["Bearing1_3"][0] - 1))
    print_table("Share of snapshots outside paper B's limits", chart_table(lives))
    print_table("RMSE of paper A's network", network_table([*load_lives(data / "xjtu-sy-trends").values()]).round(3))
