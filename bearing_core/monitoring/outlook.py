"""A bearing's state at its newest snapshot. Runs, `predict` and the monitor all get it here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bearing_core.diagnosis.verdict import RECENT_SNAPSHOTS, judge_bearing
from bearing_core.domain.errors import InputError
from bearing_core.domain.life import History, Segments, microseconds
from bearing_core.domain.state import BearingState
from bearing_core.health.limits import iso_zone
from bearing_core.health.machines import hear_neighbours
from bearing_core.health.settings import HealthSettings
from bearing_core.monitoring.advice import act_by, advise
from bearing_core.monitoring.explanation import explain
from bearing_core.monitoring.silence import after_silence, allowed_silence
from bearing_core.rul.crossing import next_crossing
from bearing_core.rul.public import shipped
from bearing_core.store.models import Model

TIME_LEFT = ("life_fraction", "rul_seconds", "rul_low_seconds", "rul_high_seconds", "rul_basis")


@dataclass(frozen=True)
class Outlook:
    """All that is known of one bearing."""

    history: History
    time_left: pd.DataFrame | None
    """One row a snapshot. None where nothing can be said: with no model of the site's own, outside an episode."""
    state: BearingState


def judge_together(histories: Sequence[History], settings: HealthSettings, model: Model | None) -> dict[str, Outlook]:
    """By id. `histories` must hold all the bearings of each machine that it holds any of."""
    return {history.life.bearing.id: judge(history, model) for history in hear_neighbours(histories, settings)}


def as_of_newest(outlooks: dict[str, Outlook]) -> dict[str, Outlook]:
    """With those marked `stale` that have been silent for too long before the fleet's newest snapshot."""
    times = {name: outlook.state.time for name, outlook in outlooks.items() if outlook.state.time}
    seconds = dict(zip(times, microseconds(pd.Series(times.values(), dtype="str")) / 1e6, strict=True))
    newest = max(seconds.values(), default=0)
    return {
        name: replace(
            each,
            state=after_silence(each.state, newest - seconds.get(name, newest), allowed_silence(each.history.life)),
        )
        for name, each in outlooks.items()
    }


def judge(history: History, model: Model | None) -> Outlook:
    """Health, fault and time left. Without a model that has a remaining life, the shipped one gives the last."""
    life, health = history.life, history.health
    misfit = model.misfit(life) if model else None
    model = None if misfit else model
    is_usable, newest = history.status != "bad_data", next(iter(history.running[-1:].tolist()), None)
    heard_from = _cell(health, "heard_from", -1)
    verdict = judge_bearing(history, model.stack if model else None)
    if heard_from and verdict.fault:
        verdict = replace(verdict, fault="uncertain", reason=f"What it shows probably comes from {heard_from}.")
        verdict = replace(verdict, stack_fault=None, stack_probability=None)
    has_future = is_usable and life.bearing.life != "none"
    time_left = _time_left(history, model) if has_future and not heard_from else None
    crossing = next_crossing(history) if has_future and life.bearing.life == "running" else None
    velocities = [value for name in life.velocity_columns if (value := _cell(life.features, name, newest)) is not None]
    iso_class = life.bearing.iso_class
    state = BearingState(
        snapshots=len(life),
        rejected=len(life.rejected),
        life=life.bearing.life,
        status=history.status,
        severity=_cell(health, "severity", -1),
        reason=" ".join(filter(None, (explain(history), misfit))),
        machine=life.bearing.machine,
        **{name: _cell(life.clock, name, -1) for name in ("snapshot", "age_seconds", "time")},
        health=_cell(health if life.has_enough_data and not life.has_gone_silent else None, "health", -1),
        # The lower of the newest two, so that one knock does not count.
        relative_level=None if newest is None else float(health["level_rise"].to_numpy()[history.running[-2:]].min()),
        watch_snapshot=_cell(life.clock, "snapshot", history.watch_row),
        watch_time=_cell(life.clock, "time", history.watch_row),
        alarm_snapshot=_cell(life.clock, "snapshot", history.alarm_row),
        alarm_time=_cell(life.clock, "time", history.alarm_row),
        velocity_mm_s=max(velocities, default=None),
        iso_zone=iso_zone(max(velocities), iso_class) if velocities and iso_class else None,
        heard_from=heard_from,
        fault=verdict.fault,
        fault_reason=verdict.reason,
        evidence=verdict.evidence,
        fault_channel=verdict.channel,
        observation=verdict.observation,
        shaft_hz=verdict.shaft_hz,
        shaft_source=verdict.shaft_source,
        stack_fault=verdict.stack_fault,
        stack_probability=verdict.stack_probability,
        **{name: _cell(time_left, name, -1) for name in TIME_LEFT},
    )
    if crossing:
        state = replace(
            state,
            limit_seconds=crossing.forecast.seconds,
            limit_low_seconds=crossing.forecast.low_seconds,
            limit_high_seconds=crossing.forecast.high_seconds,
            limit_indicator=crossing.indicator,
            limit_value=crossing.limit,
        )
    return Outlook(history, time_left, replace(state, act_by=act_by(state), advice=advise(state)))


def _time_left(history: History, model: Model | None) -> pd.DataFrame | None:
    if model and model.rul:
        return model.rul.predict(model.with_its_columns(history), past_episodes=False)
    return shipped().predict(history)


def without_old_segments(history: History) -> History:
    """The history with only the short segments that a verdict reads. The rest is most of its size."""
    segments = history.life.imf_segments
    if segments is None:
        return history
    running = history.running
    kept = np.isin(segments.rows, running[-RECENT_SNAPSHOTS:])
    recent = Segments(segments.names, segments.values[kept], segments.rows[kept])
    return replace(history, life=replace(history.life, imf_segments=recent))


def require_usable(histories: Sequence[History]) -> None:
    """Raise InputError if no bearing has enough good snapshots."""
    if not any(history.life.has_enough_data for history in histories):
        rejected = [rejection for history in histories for rejection in history.life.rejected]
        example = f", such as {rejected[0].source}: {rejected[0].reason}" if rejected else ""
        raise InputError(f"no bearing has enough usable snapshots; {len(rejected):,} were set aside{example}")


def _cell(table: pd.DataFrame | None, column: str, row: int | None) -> Any:
    if table is None or row is None or column not in table or table.empty:
        return None
    value = table[column].iloc[row]
    return None if pd.isna(value) else value.item() if isinstance(value, np.generic) else value
