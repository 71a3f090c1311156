"""A bearing's state at its newest snapshot. Runs, `predict` and the monitor all get it here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bearing_core.diagnosis.verdict import RECENT_SNAPSHOTS, judge_bearing
from bearing_core.domain.errors import InputError
from bearing_core.domain.life import History, Segments
from bearing_core.domain.state import BearingState
from bearing_core.store.models import Model

TIME_LEFT = ("life_fraction", "rul_seconds", "rul_low_seconds", "rul_high_seconds", "rul_basis")


@dataclass(frozen=True)
class Outlook:
    """A model's view of one bearing."""

    history: History
    time_left: pd.DataFrame | None
    """One row a snapshot. None if the model, or this kind of recording, has no remaining life."""
    state: BearingState


def judge(history: History, model: Model) -> Outlook:
    """Health, fault and time left. A value that is not known is None."""
    life, alarm = history.life, history.alarm_row
    usable = history.status != "bad_data"
    verdict = judge_bearing(history, model.stack)
    time_left = model.rul.predict(history) if model.rul and usable and life.bearing.life != "none" else None
    state = BearingState(
        snapshots=len(life),
        rejected=len(life.rejected),
        life=life.bearing.life,
        status=history.status,
        **{name: _cell(life.clock, name, -1) for name in ("snapshot", "age_seconds", "time")},
        health=_cell(history.health if usable else None, "health", -1),
        alarm_snapshot=_cell(life.clock, "snapshot", alarm),
        alarm_time=_cell(life.clock, "time", alarm),
        fault=verdict.fault,
        fault_reason=verdict.reason,
        evidence=verdict.evidence,
        stack_fault=verdict.stack_fault,
        stack_probability=verdict.stack_probability,
        **{name: _cell(time_left, name, -1) for name in TIME_LEFT},
    )
    return Outlook(history, time_left, state)


def without_old_segments(history: History) -> History:
    """The history with only the short segments that a verdict reads. The rest is most of its size."""
    segments = history.life.imf_segments
    if segments is None:
        return history
    running = np.flatnonzero(history.health["status"] != "stopped")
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
    value = table[column].iloc[[row]].tolist()[0]
    return None if pd.isna(value) else value
