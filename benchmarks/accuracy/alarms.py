"""False alarms, failures reached and lead on the labelled lives, beside a plain rule on the RMS."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_core import assess as assess_table
from bearing_core.domain.life import History, Life
from bearing_core.health.assess import assess
from bearing_core.health.detector import ALARM, WATCH
from bearing_core.health.machines import hear_neighbours
from bearing_core.health.settings import HealthSettings
from bearing_core.simulation.duty import simulate_year
from bearing_core.simulation.waveform import AXES
from benchmarks.accuracy.lives import Labelled, labelled_lives, load_lives, print_table
from benchmarks.accuracy.onsets import XJTU_SY_WINDOWS

SETTINGS = HealthSettings()
YEARS = 200


def plain_rule(history: History) -> np.ndarray:
    """The main level 20% over the median of the running snapshots before it, four times in a row; never cleared."""
    level = history.life.levels.iloc[history.running, 0]
    confirmed = (level > 1.2 * level.expanding(5).median().shift()).rolling(4).sum() == 4
    return ALARM * confirmed.reindex(range(len(history.life)), fill_value=False).cummax().to_numpy()


def score_life(labelled: Labelled, severities: np.ndarray, running: np.ndarray) -> dict[str, object]:
    """Lead is the share of the time from onset to failure that is left. It is 0 for a severity that came too late."""
    ages, healthy = labelled.life.clock["age_seconds"].to_numpy(), severities[running[running < labelled.onset]]

    def lead(severity: int) -> float:
        reached = np.flatnonzero(severities[labelled.onset :] >= severity) + labelled.onset
        return (ages[-1] - ages[reached[0]]) / (ages[-1] - ages[labelled.onset]) if len(reached) else 0.0

    return {
        "rig": labelled.rig,
        "healthy": len(healthy),
        "false_alarm": (healthy == ALARM).sum(),
        "false_watch": (healthy == WATCH).sum(),
        "watch_lead": lead(WATCH) if labelled.failed else np.nan,
        "alarm_lead": lead(ALARM) if labelled.failed else np.nan,
    }


def score_lives(lives: Sequence[Labelled]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each life: the product's scores, and the plain rule's."""
    ours, plain = [], []
    for rig in dict.fromkeys(each.rig for each in lives):
        own = [each for each in lives if each.rig == rig]
        histories = hear_neighbours([assess(each.life, SETTINGS, seed=0) for each in own], SETTINGS)
        for each, history in zip(own, histories, strict=True):
            ours.append(score_life(each, history.severities, history.running))
            plain.append(score_life(each, plain_rule(history), history.running))
    return pd.DataFrame(ours), pd.DataFrame(plain)


def summarise(scores: pd.DataFrame) -> dict[str, str]:
    failed = scores.dropna()

    def reached(column: str) -> str:
        return f"{(failed[column] > 0).sum()} of {len(failed)}; {failed[column].median():.0%}" if len(failed) else "–"

    return {
        "lives with a false alarm": f"{(scores['false_alarm'] > 0).sum()} of {len(scores)}",
        "healthy time at `watch`": f"{scores['false_watch'].sum() / scores['healthy'].sum():.1%}",
        "reach `watch`; lead": reached("watch_lead"),
        "reach `alarm`; lead": reached("alarm_lead"),
    }


def timely_episodes(lives: Sequence[Labelled]) -> int:
    timely = 0
    for life in (each.life for each in lives if each.rig == "xjtu-sy-trends"):
        (first, last), row = XJTU_SY_WINDOWS[life.bearing.id], assess(life, SETTINGS, seed=0).watch_row
        timely += row is not None and first <= life.clock["snapshot"][row] <= last
    return timely


def false_alarm_years(seeds: range) -> int:
    """How many simulated healthy years have an alarm. Only every second machine logs its load."""
    tables = (
        assess_table(simulate_year(seed), level_columns=AXES, speed_column="rpm", load_columns=["load"][: seed % 2])
        for seed in seeds
    )
    return sum(table["alarm"].any() for table in tables)


def waveform_gain(life: Life) -> pd.DataFrame:
    """The snapshots that confirm each severity, with more and more of the waveform to go on."""
    assert life.evidence is not None
    trend = Life(replace(life.bearing, sensor=None), life.clock, life.levels, life.levels)
    views = {
        "its RMS trend alone": trend,
        "with kurtosis, bands and velocity": replace(life, imf_segments=None, evidence=None),
        "and the papers' fused index": replace(life, evidence=None),
        "and the fault lines": life,
    }
    histories = {name: assess(view, SETTINGS, seed=0) for name, view in views.items()}
    rows = {name: life.clock["snapshot"][[each.watch_row, each.alarm_row]].tolist() for name, each in histories.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["`watch`", "`alarm`"])


def main(data: Path) -> None:
    lives = labelled_lives(data)
    ours, plain = score_lives(lives)
    rows = {str(rig): summarise(scores) for rig, scores in ours.groupby("rig")}
    print_table("Alarms", pd.DataFrame(rows | {"all": summarise(ours), "all, by the plain rule": summarise(plain)}).T)
    print(f"\nXJTU-SY's last episode begins in its window on {timely_episodes(lives)} of {len(XJTU_SY_WINDOWS)} lives.")
    print_table("XJTU-SY's Bearing1_3, raw", waveform_gain(load_lives(data / "xjtu-sy")["Bearing1_3"]))
    print(
        f"\nSimulated healthy years with an alarm, which is no accuracy: {false_alarm_years(range(YEARS))} of {YEARS}"
    )
