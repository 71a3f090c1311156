"""Health and severity, snapshot by snapshot. A whole life is one call of `update`, or any number of shorter ones."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from bearing_core.domain.life import SEVERITY, STATUS, STATUSES, History, Life
from bearing_core.extractors.envelope import shows_damage
from bearing_core.health import detector, limits, reasons
from bearing_core.health.baselines import Memory, new_memory
from bearing_core.health.detector import ALARM, LEARNING, OK, WATCH
from bearing_core.health.index import COLUMNS, Index, new_index
from bearing_core.health.indicators import (
    LEVEL,
    amplitudes,
    as_recorded,
    first_values,
    indicators_of,
    logged_rpm,
    operating_points,
)
from bearing_core.health.screening import new_sensors, screen
from bearing_core.health.settings import EARLY_SNAPSHOTS, HealthSettings

# These repeat their last value through a stop, bad data or an operating point that is being learnt.
CARRIED = ("health", *COLUMNS, "relative_level", "level_rise", "shape_rise")
UNWORN = (*[np.nan] * len(COLUMNS), 1.0, 1.0, 1.0)
# What each severity takes from health, beside the square of the wear.
HANDICAP = np.array([0.0, 0.1, 1.0])
# For the chart alone, which has no other way to know: under this share of its early level, the machine is stopped.
STOPPED_SHARE = 0.2


@dataclass
class HealthState:
    """All that the next snapshots' health depends on. Its size is bounded, however long the life."""

    names: tuple[str, ...]
    first: np.ndarray
    """Each indicator's first value, which tells its scale."""
    sensors: np.ndarray
    memory: Memory
    progress: np.ndarray
    tracks: np.ndarray
    index: Index | None
    carried: np.ndarray
    early_levels: tuple[float, ...] = ()
    usual_rpm: float = 0.0
    causes: str = ""
    """What is over its threshold at the newest running snapshot."""
    raised_by: str = ""
    """What was, when the severity last rose."""


def assess(life: Life, settings: HealthSettings, *, seed: int, normal: Sequence[int] = ()) -> History:
    """Health, severity and status at every snapshot of `life`, each from that snapshot and earlier ones alone.

    `normal` are the moments at which a person accepted the level as the baseline.
    """
    state, table = update_marked(new_state(life, settings), life, settings, seed=seed, normal=normal)
    return History(life, table, state.causes, state.raised_by)


def update_marked(
    state: HealthState, snapshots: Life, settings: HealthSettings, *, seed: int, normal: Sequence[int]
) -> tuple[HealthState, pd.DataFrame]:
    """`update`, accepting the level at the last snapshot up to each of `normal`."""
    stops = sorted({*np.searchsorted(snapshots.moments, normal, side="right").tolist()} - {0}) if normal else []
    tables = []
    for start, stop in pairwise([0, *stops]):
        state, table = update(state, snapshots.between(start, stop), settings, seed=seed)
        state = accept(state)
        if table["severity"].iloc[-1] in ("watch", "alarm"):
            status = table["status"].iloc[-1]
            accepted = ["ok", False, "healthy" if status in ("watch", "alarm") else status, *state.carried]
            table.loc[len(table) - 1, ["severity", "alarm", "status", *CARRIED]] = accepted
        tables.append(table)
    state, table = update(
        state, snapshots.between(stops[-1], len(snapshots)) if stops else snapshots, settings, seed=seed
    )
    return state, pd.concat([*tables, table], ignore_index=True) if tables else table


def new_state(life: Life, settings: HealthSettings) -> HealthState:
    """The state before the first snapshot of a life with these columns."""
    names, index = indicators_of(life).names, None
    if life.imf_segments is not None or settings.rule == "chart":
        index = new_index(_observations(life)[0].shape[1])
    return HealthState(
        names,
        first=np.full(len(names), np.nan),
        sensors=new_sensors(len(names)),
        memory=new_memory(len(names), operating_points(life).shape[1]),
        progress=detector.new_progress(),
        tracks=np.zeros(len(names), detector.TRACK),
        index=index,
        carried=np.array([np.nan, *UNWORN]),
    )


def update(
    state: HealthState, snapshots: Life, settings: HealthSettings, *, seed: int
) -> tuple[HealthState, pd.DataFrame]:
    """The state after `snapshots`, which follow those that `state` has seen, and a row of health for each."""
    state = deepcopy(state)
    batch = _Batch(state, snapshots, settings)
    if state.index is None:
        batch.judge(slice(None))
    else:
        _judge_with_index(batch, state, settings, seed)
    batch.explain()
    return state, batch.table()


def accept(state: HealthState) -> HealthState:
    """The state once a person has called the present level normal."""
    state = deepcopy(state)
    detector.accept(state.memory, state.progress, state.tracks)
    state.index = state.index and new_index(state.index.healthy.shape[1])
    state.carried = np.array([1.0, *UNWORN])
    state.causes = state.raised_by = ""
    return state


class _Batch:
    """New snapshots on their way through the screen and the detector."""

    def __init__(self, state: HealthState, life: Life, settings: HealthSettings) -> None:
        self.state, self.life, self.settings = state, life, settings
        indicators = indicators_of(life)
        self.traits, self.points = indicators.traits, operating_points(life)
        state.first = first_values(indicators.values, state.first)
        values = amplitudes(indicators, state.first)
        is_quiet = self._is_quiet(indicators.values[:, 0], values[:, 0])
        self.is_stopped, self.steps, state.usual_rpm = screen(
            values, logged_rpm(life), is_quiet, state.sensors, state.usual_rpm
        )
        self.logs = np.log(np.where(np.isnan(self.steps), np.nan, values))
        self.is_live = ~np.isnan(self.logs[:, self.traits["kind"] == LEVEL]).all(axis=1)
        self.limits = limits.limits_of(life)
        self.excess = limits.excess(life, self.limits)

        self.readings = np.zeros(len(life), detector.READING)
        self.readings["is_stopped"] = self.is_stopped
        self.readings["limit"] = np.digitize(self.excess.max(axis=1), (0, 1))
        self.readings["has_damage"] = False if life.evidence is None else shows_damage(life.evidence)
        self.verdicts = np.zeros(len(life), detector.VERDICT)
        self.indices = np.full((len(life), len(COLUMNS)), np.nan)
        self.raised_by, self.severity_before = state.tracks.copy(), state.progress["severity"][0]

    def _is_quiet(self, recorded: np.ndarray, amplitude: np.ndarray) -> np.ndarray:
        """Where the main level alone would say that the machine is stopped."""
        bearing = self.life.bearing
        if bearing.standstill_below is not None:
            return recorded < bearing.standstill_below
        is_quiet = amplitude <= (self.settings.standstill_g if bearing.sensor and bearing.sensor.calibrated else 0)
        if self.settings.rule == "chart":
            early = list(self.state.early_levels)
            for row in np.flatnonzero(~is_quiet):
                is_quiet[row] = len(early) >= 3 and amplitude[row] <= STOPPED_SHARE * np.median(early)
                if not is_quiet[row] and len(early) < EARLY_SNAPSHOTS:
                    early.append(float(amplitude[row]))
            self.state.early_levels = tuple(early)
        return is_quiet

    def judge(self, rows: slice) -> None:
        state, settings = self.state, self.settings
        *_, fused, lower, upper = self.indices[rows].T
        rules = detector.Rules(
            np.log(settings.rise),
            np.log(max(settings.alarm_rise, settings.rise)),
            settings.persistence,
            settings.rule == "chart",
        )
        self.readings["has_changed"][rows] = (fused < lower) | ((fused > upper) & rules.by_chart)
        self.readings["has_index"][rows] = ~np.isnan(fused)
        given = self.logs[rows], self.steps[rows], self.points[rows], self.readings[rows]
        detector.detect(
            rules, self.traits, *given, state.memory, state.progress, state.tracks, self.raised_by, self.verdicts[rows]
        )

    def explain(self) -> None:
        state, severity = self.state, self.verdicts["severity"]
        for row in np.flatnonzero(self.is_live)[-1:]:
            state.causes = self._causes(row, state.tracks, least=np.inf)
        for row in np.flatnonzero(severity > np.maximum(np.append(self.severity_before, severity[:-1]), OK))[-1:]:
            state.raised_by = self._causes(row, self.raised_by, least=0.5)

    def _causes(self, row: int, tracks: np.ndarray, *, least: float) -> str:
        reading = self.readings[row]
        if self.settings.rule == "chart":
            return "the fused index outside its control limits" if reading["has_changed"] else ""
        values = [self.life.features[limit.name].iloc[row] for limit in self.limits]
        phrases = reasons.describe_limits(self.limits, self.excess[row], values)
        if reading["has_damage"] and self.life.evidence is not None:
            phrases.append(
                f"impacts (kurtosis {self.life.evidence['kurtosis'].iloc[row]:.1f}) at a bearing's fault frequency"
            )
        least = np.inf if phrases else min(least, 0.5 if reading["has_changed"] else np.inf)
        return reasons.listed(phrases + reasons.describe_rises(self.state.names, self.state.first, tracks, least=least))

    def table(self) -> pd.DataFrame:
        state, verdicts, severity = self.state, self.verdicts, self.verdicts["severity"]
        if self.settings.rule == "chart":
            health = self.indices[:, COLUMNS.index("health_fused")]
        else:
            wear = np.maximum(verdicts["wear"], self.excess.max(axis=1))
            is_known = verdicts["is_judged"] | (
                self.is_live & (self.readings["has_damage"] | (self.readings["limit"] > 0))
            )
            health = np.where(is_known & (severity >= OK), 1 / (1 + wear**2 + HANDICAP[severity]), np.nan)
        rises = np.exp([verdicts[name] for name in ("rise", "level_rise", "shape_rise")])
        rises[:, ~verdicts["is_judged"]] = np.nan
        values = np.vstack([state.carried, np.column_stack([health, self.indices, *rises])])
        newest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))[:, None]))
        values = np.take_along_axis(values, newest, axis=0)
        state.carried = values[-1].copy()

        thresholds = {"baseline": 0, "watch_level": verdicts["watch"], "alarm_level": verdicts["alarm"]}
        status = np.select(
            [self.is_stopped, np.isnan(self.logs[:, 0])],
            [STATUSES.index("stopped"), STATUSES.index("bad_data")],
            severity - LEARNING,
        )
        return pd.DataFrame(
            dict(zip(CARRIED, values[1:].T, strict=True))
            | {
                name: as_recorded(np.exp(verdicts["expected"] + rise), state.names[0], state.first[0])
                for name, rise in thresholds.items()
            }
            | {
                "severity": pd.Categorical.from_codes(severity, dtype=SEVERITY),
                "alarm": severity == ALARM,
                "status": pd.Categorical.from_codes(status, dtype=STATUS),
            }
        )


def _observations(life: Life) -> tuple[np.ndarray, np.ndarray]:
    """What the index reads, (observations, features), and the row of each."""
    if life.imf_segments is None:
        return np.nan_to_num(life.features.to_numpy(np.float64)), np.arange(len(life))
    return life.imf_segments.values, life.imf_segments.rows


def _judge_with_index(batch: _Batch, state: HealthState, settings: HealthSettings, seed: int) -> None:
    """The index and the detector take turns, since each fit learns from what the detector has found healthy."""
    assert state.index is not None
    observations, rows = _observations(batch.life)
    running = np.flatnonzero(~np.isnan(batch.logs[:, 0]))
    observations, counts = observations[np.isin(rows, running)], np.bincount(rows, minlength=len(batch.life))[running]
    start = 0
    while len(running):
        due = state.index.snapshots_until_fit(counts, settings)
        taken, running, sizes, counts = running[:due], running[due:], counts[:due], counts[due:]
        own, observations = np.split(observations, [sizes.sum()])
        batch.indices[taken], scores = state.index.score(own, sizes)
        batch.judge(slice(start, start := taken[-1] + 1))
        verdicts = batch.verdicts[taken]
        is_healthy = (verdicts["severity"] < WATCH) & ~verdicts["is_suspect"]
        state.index = state.index.learn(own, scores, is_healthy.repeat(sizes), len(taken))
        if len(taken) == due:
            state.index = state.index.refit(settings, seed=seed)
    batch.judge(slice(start, None))
