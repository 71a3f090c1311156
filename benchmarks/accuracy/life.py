"""Time left on the failed public lives, scored from the labelled onset to failure. Every life weighs the same."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_core.domain.life import History
from bearing_core.health.assess import assess
from bearing_core.health.settings import HealthSettings
from bearing_core.rul.answers import SWANSON
from bearing_core.rul.crossing import time_until
from bearing_core.rul.evaluation import RulResult, train_and_evaluate
from bearing_core.rul.public import PublicModel, seconds_left
from bearing_core.rul.running_time import running_seconds
from bearing_core.rul.scores import interval_scores
from bearing_core.rul.settings import RulSettings
from bearing_core.rul.timeline import Timeline, spread
from benchmarks.accuracy.lives import Labelled, print_table
from benchmarks.accuracy.public_model import Assessed, failed_lives, fit

SETTINGS, ONE_SEED = RulSettings(), RulSettings(seeds=1)
TIMES = ["rul_low_seconds", "rul_seconds", "rul_high_seconds"]
OWN_LIVES = ("xjtu-sy-trends", "pronostia", "paderborn")
LIMITS = (2, 3, 5)
"""In the back-test, multiples of the main level's baseline."""


def score(labelled: Labelled, history: History, seconds: np.ndarray) -> dict[str, object]:
    """`seconds` are (snapshots, TIMES)."""
    life = Timeline.of(history, SETTINGS)
    table = pd.DataFrame(seconds, columns=TIMES).assign(rul_seconds_true=life.true_seconds)
    rows = labelled.onset + np.flatnonzero(life.true_seconds[labelled.onset :] > 0)
    scored, early = table.iloc[rows], table[life.true_fraction >= 0.9]
    holds = scored["rul_seconds_true"].between(scored["rul_low_seconds"], scored["rul_high_seconds"])
    left, gone = seconds[labelled.onset :], life.ages[labelled.onset :] - life.ages[labelled.onset]
    return {
        "rig": labelled.rig,
        **interval_scores(scored),
        "log_error": np.log(scored["rul_seconds"] / scored["rul_seconds_true"]).abs().mean(),
        "rmse": np.sqrt(np.mean((left / (left + gone[:, None]) @ SWANSON - (1 - gone / gone[-1])) ** 2)),
        "covered_in_episode": (holds & (life.starts[rows] >= 0)).mean(),
        "early": np.log(early["rul_seconds"] / early["rul_seconds_true"]).median(),
    }


def rigs_left_out(lives: Sequence[Assessed], model: PublicModel) -> pd.DataFrame:
    """Each life's scores from a model that had seen nothing of its rig."""
    return pd.DataFrame(
        score(each, history, seconds_left(model.rigs[each.rig].without, Timeline.of(history, SETTINGS)))
        for each, history in lives
    )


def lives_left_out(lives: Sequence[Assessed], settings: RulSettings = SETTINGS) -> tuple[pd.DataFrame, RulResult]:
    """Each life's scores from a run on its own rig, as `bearing run` makes it."""
    result = train_and_evaluate([history for _, history in lives], settings, protocol="leave_one_out", seed=0)
    tables = dict(list(result.table.groupby("bearing")))
    scores = [score(each, history, tables[each.life.bearing.id][TIMES].to_numpy()) for each, history in lives]
    return pd.DataFrame(scores), result


def with_features(lives: Sequence[Assessed], features: Callable[[Labelled], pd.DataFrame]) -> list[Assessed]:
    """The lives as tables of these features, with the health that they had."""
    return [
        (each, replace(history, life=replace(each.life, features=features(each), long_segments=None)))
        for each, history in lives
    ]


def with_probe(lives: Sequence[Assessed], *, signal: float, noise: float) -> list[Assessed]:
    """With one more column, which rises by `signal` from the labelled onset to failure."""
    rng = np.random.default_rng(0)

    def features(each: Labelled) -> pd.DataFrame:
        rise = np.interp(np.arange(len(each.life)), [each.onset, len(each.life) - 1], [0, signal])
        return each.life.features.assign(probe=rng.normal(rise, noise))

    return with_features(lives, features)


def sampling_shift(labelled: Labelled, history: History, model: PublicModel) -> float:
    """The median factor between predictions from every snapshot and from every tenth, after the episode's first third.

    Both lives are assessed anew, so `watch` also comes later in the sparse one. NaN if it never does.
    """
    rows = np.arange(len(labelled.life) - 1, -1, -10)[::-1]
    tables = {name: part for name, part in vars(labelled.life).items() if isinstance(part, pd.DataFrame) and len(part)}
    thinned = {name: table.iloc[rows].reset_index(drop=True) for name, table in tables.items()}
    sparse = replace(labelled.life, **thinned, long_segments=None, imf_segments=None)
    timelines = [Timeline.of(each, SETTINGS) for each in (history, assess(sparse, HealthSettings(), seed=0))]
    dense, thin = (seconds_left(model.rigs[labelled.rig].without, each)[:, 1] for each in timelines)
    is_later = (timelines[0].true_fraction[rows] <= 2 / 3) & (timelines[1].starts >= 0)
    return float(np.exp(pd.Series(np.abs(np.log(dense[rows] / thin))[is_later]).median()))


def limit_back_test(labelled: Labelled, history: History) -> pd.DataFrame:
    """True over forecast time, at 40 moments from the onset until the level passes each of LIMITS or the life ends."""
    ages, level, ratios = running_seconds(history), history.health["relative_level"], []
    for limit in LIMITS:
        passed = np.flatnonzero((level.rolling(3).median() >= limit) & (level.index > labelled.onset))
        end = next(iter(passed), len(level) - 1)
        for row in np.unique(spread(np.arange(labelled.onset, end), 40)) if end > labelled.onset else ():
            forecast = time_until(ages[: row + 1], level.to_numpy()[: row + 1], limit)
            ratios.append((ages[end] - ages[row]) / np.array(forecast or [np.nan] * 3))
    return pd.DataFrame(ratios, columns=["ratio", "low", "high"]).assign(
        rig=labelled.rig, life=labelled.life.bearing.id
    )


def summary(scores: pd.DataFrame) -> dict[str, object]:
    return {
        "lives": len(scores),
        "covered": f"{scores['coverage'].mean():.0%}",
        "high / low": f"{np.exp(np.log(scores['interval_ratio']).mean()):.0f}",
        "interval score": f"{scores['interval_score'].mean():.2f}",
        "log error": f"{scores['log_error'].mean():.2f}",
        "RMSE": f"{scores['rmse'].mean():.3f}",
        "first tenth": f"{np.exp(scores['early'].median()):.2f}",
    }


def run_summary(scores: pd.DataFrame, result: RulResult) -> dict[str, object]:
    baselines = result.scores["baselines"]
    return summary(scores) | {
        "RMSE from `watch`": f"{result.scores['rmse']:.3f}",
        "regression; network alone": f"{baselines['curve']['rmse']:.3f}; {baselines['network']['rmse']:.3f}",
        "network's say": f"{result.model.network_weight:.0%}",
    }


def limit_summary(tests: pd.DataFrame) -> dict[str, object]:
    given = tests.dropna()
    weights = 1 / given.groupby(["rig", "life"])["ratio"].transform("size")
    return {
        "forecasts": f"{len(given)} of {len(tests)}",
        "covered": f"{np.average((given['low'] >= 1) & (given['high'] <= 1), weights=weights):.0%}",
        "median true / forecast": f"{np.quantile(given['ratio'], 0.5, weights=weights, method='inverted_cdf'):.2f}",
    }


def _print(title: str, rows: dict[str, dict[str, object]]) -> None:
    print_table(title, pd.DataFrame.from_dict(rows, orient="index"))


def _by_rig(table: pd.DataFrame, summarise: Callable[[pd.DataFrame], dict]) -> dict[str, dict[str, object]]:
    return {str(rig): summarise(each) for rig, each in [*table.groupby("rig"), ("all", table)]}


def _imf_means(each: Labelled) -> pd.DataFrame:
    segments = each.life.imf_segments
    return pd.DataFrame(segments.values, columns=segments.names).groupby(segments.rows).mean()


def main(data: Path) -> None:
    lives = failed_lives(data)
    model, rigs = fit(lives), {rig: [each for each in lives if each[0].rig == rig] for rig in OWN_LIVES}

    def with_silence(scores: pd.DataFrame) -> dict[str, object]:
        return summary(scores) | {"covered, with silence as a miss": f"{scores['covered_in_episode'].mean():.0%}"}

    _print("Time left: each rig left out", _by_rig(rigs_left_out(lives, model), with_silence))
    _print("Time left: each life left out", {rig: run_summary(*lives_left_out(own)) for rig, own in rigs.items()})

    probes = {
        "a linear rise, with noise of 2%": with_probe(rigs["xjtu-sy-trends"], signal=1, noise=0.02),
        "pure noise": with_probe(rigs["xjtu-sy-trends"], signal=0, noise=1),
    }
    features = {
        "13 of the raw signal": with_features(rigs["pronostia"], lambda each: each.life.features.filter(regex="^raw_")),
        "13 after EEMD denoising": rigs["pronostia"],
        "76 of four IMFs": with_features(rigs["pronostia"], _imf_means),
    }
    for title, variants in (
        ("XJTU-SY with one more column", probes),
        ("PRONOSTIA by the network's features", features),
    ):
        _print(title, {name: run_summary(*lives_left_out(own, ONE_SEED)) for name, own in variants.items()})

    shifts = pd.Series([sampling_shift(*each, model) for each in lives]).dropna() - 1
    print(
        f"\nSampling ten times as often moves later predictions by {shifts.median():.0%} in the median life, "
        f"and by under a third in {(shifts < 1 / 3).sum()} of the {len(shifts)} that still reach `watch` when thinned."
    )
    _print(
        "Time to a limit",
        _by_rig(pd.concat([limit_back_test(*each) for each in lives], ignore_index=True), limit_summary),
    )
