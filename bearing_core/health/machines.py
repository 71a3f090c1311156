"""A failing bearing shakes its neighbours. The one that showed first, and shows most, is the source."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bearing_core.domain.life import History
from bearing_core.extractors.envelope import CLEAR_RATIO
from bearing_core.health import limits
from bearing_core.health.detector import ALARM, CLEARED, SMOOTHING, WATCH
from bearing_core.health.settings import HealthSettings
from bearing_core.signals.fault_frequencies import ELEMENTS


@dataclass(frozen=True)
class _Sound:
    """What one bearing of a machine shows, by row."""

    name: str
    moments: np.ndarray
    severity: np.ndarray
    onset: np.ndarray
    """The row at which the episode began."""
    rises: np.ndarray
    """(rows, 2): of the level, and of impulsiveness."""
    lines: np.ndarray
    """(rows, elements): the highest ratio of each so far in the episode."""


def hear_neighbours(histories: Sequence[History], settings: HealthSettings) -> list[History]:
    """The histories, with a column `heard_from` where bearings share a machine. What is only heard stays at `watch`."""
    machines = defaultdict(list)
    for history in histories:
        if history.life.bearing.machine and history.life.bearing.life != "none" and history.episodes:
            machines[history.life.bearing.machine].append(history)
    heard = {}
    for members in machines.values() if settings.rule == "level" else ():
        is_timed = all("time" in history.life.clock for history in members)
        sounds = [_sound(history, is_timed) for history in members]
        for history, own in zip(members, sounds, strict=True):
            heard[own.name] = _with_source(history, own, [other for other in sounds if other is not own], settings)
    return [heard.get(history.life.bearing.id, history) for history in histories]


def _sound(history: History, is_timed: bool) -> _Sound:
    life, onset = history.life, np.zeros(len(history.life), int)
    lines = np.zeros((len(life), len(ELEMENTS)))
    for start, stop in history.episodes:
        onset[start:stop] = start
        if life.evidence is not None:
            ratios = life.evidence[[f"{element}_ratio" for element in ELEMENTS]].to_numpy()[start:stop]
            lines[start:stop] = np.maximum.accumulate(np.nan_to_num(ratios))
    moments = life.moments if is_timed else life.clock["snapshot"].to_numpy()
    rises = history.health[["level_rise", "shape_rise"]].ewm(alpha=SMOOTHING, adjust=False).mean().to_numpy()
    return _Sound(life.bearing.id, moments, history.severities, onset, rises, lines)


def _with_source(history: History, own: _Sound, others: Sequence[_Sound], settings: HealthSettings) -> History:
    is_up, has_lines = own.rises > settings.rise, own.lines.max(axis=1) >= CLEAR_RATIO
    source, loudest = np.full(len(own.moments), -1), np.zeros(len(own.moments))
    for number, other in enumerate(others):
        rows, explains = _explains(other, own, is_up, has_lines, settings)
        louder = explains & (other.rises[rows, 0] > loudest)
        source[louder], loudest[louder] = number, other.rises[rows, 0][louder]
    is_past_limit = limits.excess(history.life, limits.limits_of(history.life)).max(axis=1) >= 1
    source[is_past_limit | (own.severity < WATCH)] = -1
    # Once it is quiet again there is nothing to compare, and the last answer stands.
    is_told = is_up.any(axis=1) | is_past_limit | (own.severity < WATCH) | (source >= 0)
    source = source[np.maximum.accumulate(np.where(is_told, np.arange(len(source)), 0))]

    health = history.health.assign(heard_from=np.array([*(other.name for other in others), None])[source])
    only_heard = (source >= 0) & (own.severity == ALARM)
    health.loc[only_heard, ["severity", "alarm"]] = "watch", False
    health.loc[only_heard & (health["status"] == "alarm"), "status"] = "watch"
    return replace(history, health=health)


def _explains(
    other: _Sound, own: _Sound, is_up: np.ndarray, has_lines: np.ndarray, settings: HealthSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The other's newest row at each of our own, and whether it accounts for all that we show there."""
    rows = np.searchsorted(other.moments, own.moments, side="right") - 1
    age = np.arange(len(rows)) - np.searchsorted(own.moments, other.moments[rows])
    is_fresh = (rows >= 0) & (age <= CLEARED * settings.persistence)
    # Sensors are read in turn, so the source may be confirmed up to one snapshot later.
    was_first = np.searchsorted(own.moments, other.moments[other.onset[rows]]) <= own.onset + 1
    element = np.arange(len(rows)), own.lines.argmax(axis=1)
    their_line, own_line = other.lines[rows][element], own.lines[element]
    is_louder = np.where(
        is_up.any(axis=1), (~is_up | (other.rises[rows] > own.rises)).all(axis=1), has_lines & (their_line > own_line)
    )
    is_as_bad = other.severity[rows] >= np.maximum(own.severity, WATCH)
    return rows, is_fresh & was_first & is_as_bad & is_louder & (~has_lines | (their_line >= CLEAR_RATIO))
