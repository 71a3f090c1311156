"""A life's health, alarm and status at every snapshot, each from that snapshot and earlier ones alone."""

from itertools import pairwise

import numpy as np
import pandas as pd

from bearing_core.domain.life import History, Life
from bearing_core.health.levels import Track, main_level, pauses, track_levels
from bearing_core.health.monitor import COLUMNS, FIRST_FIT_SNAPSHOTS, Monitor
from bearing_core.health.settings import HealthSettings

# Rises of the level, in margins: where a plainly abnormal snapshot stays out of the baseline,
# where the control chart counts towards the alarm, and where the level alone halves the health.
SUSPECT, GATE, HALF_HEALTH = 0.25, 0.75, 2.0


def assess(life: Life, settings: HealthSettings, *, seed: int) -> History:
    """Assess every snapshot of `life`. A stopped snapshot repeats the health of the last running one."""
    if life.bearing.sensor and not life.bearing.sensor.calibrated:
        settings = settings.model_copy(update={"standstill_g": 0.0})
    levels, paused = main_level(life), pauses(life)
    if life.imf_segments is None:
        observations, rows = life.features.to_numpy(np.float64), np.arange(len(life))
    else:
        observations, rows = life.imf_segments.values, life.imf_segments.rows
    tables: list[pd.DataFrame] = []
    start = 0
    # A record that began at standstill is assessed anew from the machine's start.
    while not tables or start < len(life):
        first = np.searchsorted(rows, start)
        monitor = Monitor(observations[first:], rows[first:] - start, settings, seed=seed)
        track = track_levels(levels[start:], paused[start:], settings, in_g=life.imf_segments is not None)
        tables.append(_follow(levels[start:], track, monitor, settings))
        start += len(tables[-1])
    return History(life, pd.concat(tables, ignore_index=True))


def _follow(levels: np.ndarray, track: Track, monitor: Monitor, settings: HealthSettings) -> pd.DataFrame:
    """Assess to the end of `track`, or after an alarm to the end of `levels`, with the baseline frozen."""
    running = track.running
    indices = np.full((len(levels), len(COLUMNS)), np.nan)
    alarm_row = None
    for start, end in pairwise([0, *monitor.refits(running), len(running)]):
        if start:
            monitor.refit(_healthy(track, indices[:start], settings))
        indices[start:end] = monitor.score(running, start, end)
        alarm_row = _confirmed(_abnormal(indices[:end], track, settings), running[:end], settings.persistence)
        if alarm_row is not None:
            track = track.frozen(alarm_row, levels)
            indices[alarm_row + 1 :] = monitor.score(track.running, alarm_row + 1, len(levels))
            break
    return _table(indices[: len(track.level)], track, alarm_row, settings)


def _healthy(track: Track, indices: np.ndarray, settings: HealthSettings) -> np.ndarray:
    """Which of the rows assessed so far may be in the next row's baseline."""
    row = len(indices)
    running, levels = track.running[:row], track.level[:row]
    if settings.rule == "chart":
        return running
    excess = (levels - track.baseline[row]) / track.margin[row]
    # A fault that is still too quiet to alarm must not be learned as normal.
    suspect = (excess > SUSPECT) & (indices[:, COLUMNS.index("fused")] < 0.5)
    return running & (levels > track.floor[row]) & (excess <= GATE) & ~suspect


def _abnormal(indices: np.ndarray, track: Track, settings: HealthSettings) -> np.ndarray:
    *_, fused, lower, upper = indices.T
    if settings.rule == "chart":
        return (fused < lower) | (fused > upper)
    excess, above_noise = track.excess[: len(indices)], track.above_noise[: len(indices)]
    return (excess > 1) | ((excess > GATE) & above_noise & (fused < lower))


def _confirmed(abnormal: np.ndarray, running: np.ndarray, persistence: int) -> int | None:
    """The row that first completes `persistence` abnormal snapshots in a row, stops not counted."""
    rows = np.flatnonzero(running)
    counts = np.cumsum(np.append(0, abnormal[rows]))
    complete = np.flatnonzero(counts[persistence:] - counts[:-persistence] == persistence)
    return int(rows[complete[0] + persistence - 1]) if len(complete) else None


def _table(indices: np.ndarray, track: Track, alarm_row: int | None, settings: HealthSettings) -> pd.DataFrame:
    running = track.running
    alarm = np.arange(len(running)) >= (len(running) if alarm_row is None else alarm_row)
    table = pd.DataFrame(indices, columns=COLUMNS)
    health = table.pop("fused").to_numpy()
    if settings.rule == "level":
        health = _weighed_by_level(health, table["lower_limit"].to_numpy(), track.excess, alarm)
        health[(np.cumsum(running) <= FIRST_FIT_SNAPSHOTS) & ~alarm] = np.nan
    table.insert(0, "health", health)
    table["relative_level"] = track.relative
    last_running = np.maximum.accumulate(np.where(running, np.arange(len(running)), -1))
    table = table.reindex(last_running).reset_index(drop=True).fillna({"relative_level": 1.0})
    status = np.select([~running, alarm, np.isnan(health)], ["stopped", "alarm", "learning"], "healthy")
    return table.assign(alarm=alarm, status=status)


def _weighed_by_level(fused: np.ndarray, lower: np.ndarray, excess: np.ndarray, alarm: np.ndarray) -> np.ndarray:
    """Before the alarm a quiet bearing stays inside the chart. A loud one is unwell in any case."""
    doubt = np.where(alarm, 0, ((1 - excess) / (1 - GATE)).clip(0, 1))
    by_level = 1 / (1 + np.square(np.square((excess / HALF_HEALTH).clip(0, 1e6))))
    return np.fmin(fused + doubt * np.maximum(lower - fused, 0), by_level)
