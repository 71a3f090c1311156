"""How good one bearing's predictions were. Tables have the columns of `rul.parquet`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

Scores = dict[str, float | None]

MISS_PENALTY = 2 / 0.2
"""The interval score's charge for each unit by which an 80% interval misses."""
ALPHA = 0.2
LAST_SHARE = 0.3
SEED_SCORES = ["rmse", "mae", "log_time_error", "coverage"]


def score_life(table: pd.DataFrame) -> Scores:
    """Every score of one failed life. Those taken within episodes are None if it has none."""
    degraded, before = table[table["life_fraction_true"] > 0], table[table["rul_seconds_true"] > 0]
    in_episode = before["life_fraction"].notna()
    halfway = degraded.iloc[np.argsort(np.abs(degraded["life_fraction_true"].to_numpy() - 0.5), kind="stable")[:1]]
    early = 1 - halfway["rul_seconds"] / halfway["rul_seconds_true"]
    return _plain(
        {
            **fraction_errors(table),
            "log_time_error": log_time_error(table),
            **interval_scores(before[in_episode]),
            "fleet_life_coverage": _coverage(before[~in_episode]),
            "alpha_lambda": (early.abs() <= ALPHA).mean(),
            "late_share": (early < 0).mean(),
            "phm_score": pd.Series(phm_score(100 * early.to_numpy())).mean(),
        }
    )


def interval_scores(table: pd.DataFrame) -> Scores:
    """How often the 80% interval held the truth at these rows, and how wide it was."""
    true = table["rul_seconds_true"]
    below, above = np.log(true / table["rul_low_seconds"]), np.log(table["rul_high_seconds"] / true)
    width = below + above
    return {
        "coverage": _coverage(table),
        "interval_ratio": np.exp(width.mean()),
        "interval_width_seconds": (table["rul_high_seconds"] - table["rul_low_seconds"]).mean(),
        "interval_score": (width - MISS_PENALTY * (below.clip(upper=0) + above.clip(upper=0))).mean(),
    }


def fraction_errors(table: pd.DataFrame) -> Scores:
    """Paper A's equations 16 and 17, over the rows that have a true life fraction."""
    errors = table["life_fraction"] - table["life_fraction_true"]
    return _plain({"rmse": np.sqrt((errors**2).mean()), "mae": errors.abs().mean()})


def log_time_error(table: pd.DataFrame) -> float:
    """Mean |log(predicted / true time left)| over the last 30% of the life, whenever the alarm came.

    Failure itself is left out. A life with no snapshot in that stretch is scored on its last one before it.
    """
    before = table[table["rul_seconds_true"] > 0]
    left = before["rul_seconds_true"]
    last = left <= np.maximum(LAST_SHARE * (before["age_seconds"].min() + left.max()), left.min())
    return float(np.log(before["rul_seconds"] / left)[last].abs().mean())


def phm_score(percent_early: np.ndarray) -> np.ndarray:
    """PHM 2012's score of e = 100·(true − predicted)/true: it halves with every 5% late or 20% early."""
    return 0.5 ** np.where(percent_early <= 0, -percent_early / 5, percent_early / 20)


def over_bearings(bearings: Mapping[str, Scores]) -> dict[str, object]:
    """The mean of each score over the bearings that have it, and under `bearings` each one's own."""
    return {**_means(bearings), "bearings": dict(bearings)}


def over_seeds(seeds: Sequence[Mapping[str, Scores]]) -> dict[str, object]:
    """From each seed's scores by bearing: the standard deviation of their means, and of each bearing's."""

    def spread(scores: list[Scores]) -> Scores:
        return _plain(pd.DataFrame(scores, dtype=float)[SEED_SCORES].std().to_dict())

    return {
        "spread": spread([_means(bearings) for bearings in seeds]),
        "bearings": {name: spread([bearings[name] for bearings in seeds]) for name in seeds[0]},
    }


def _means(bearings: Mapping[str, Scores]) -> Scores:
    scores = pd.DataFrame(list(bearings.values()), dtype=float)
    means = scores.mean().to_dict()
    if "interval_ratio" in scores:  # a ratio's mean is geometric
        means["interval_ratio"] = np.exp(np.log(scores["interval_ratio"]).mean())
    return _plain(means)


def _coverage(table: pd.DataFrame) -> float:
    return table["rul_seconds_true"].between(table["rul_low_seconds"], table["rul_high_seconds"]).mean()


def _plain(scores: Mapping[str, float | None]) -> Scores:
    return {name: None if score is None or np.isnan(score) else float(score) for name, score in scores.items()}
