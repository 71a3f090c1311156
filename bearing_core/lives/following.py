"""A life's health, carried on from where the monitor left it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bearing_core.domain.errors import Damaged
from bearing_core.domain.life import History, Life
from bearing_core.health.assess import HealthState, new_state, update_marked
from bearing_core.lives.loading import life_of, with_segments
from bearing_core.lives.plans import LifePlan
from bearing_core.lives.records import Record
from bearing_core.settings import Settings
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store
from bearing_core.store.runs import inputs_key

CHECKPOINT = "checkpoint.npz"
# A verdict reads the segments of the newest running snapshots, which lie within this many of the last.
RECENT_ROWS = 64


@dataclass(frozen=True)
class Checkpoint:
    """The detector's state after some rows. It serves only for the very same rows, settings, marks and code."""

    rows: int
    inputs: str
    health: str
    """The digest of those rows' archived health."""
    state: HealthState


def follow_life(store: Store, plan: LifePlan, settings: Settings, *, run_id: str, keep: bool) -> History:
    """The history that a replay would give, at the cost of what is new. With `keep`, all that is archived."""
    record = Record(store, plan, run_id=run_id)
    if keep:
        record.save()
    life, good = life_of(record)

    def inputs(rows: int) -> str:
        tables = (life.features, life.conditions, *([] if life.evidence is None else [life.evidence]))
        arrays = [(list(table), table.to_numpy()[:rows]) for table in tables]
        described = plan.bearing, plan.recipe, plan.marks.normal, list(life.levels), life.velocity_columns
        return inputs_key(described, settings.health, settings.seed, good["key"].to_numpy()[:rows], arrays)

    checkpoint, earlier = record.archive.folder.recall(CHECKPOINT, Checkpoint), None
    if checkpoint and checkpoint.rows <= len(life) and checkpoint.inputs == inputs(checkpoint.rows):
        earlier = _archived_health(record, checkpoint)
    start = 0 if earlier is None else len(earlier)
    is_whole = settings.rul.network == "paper"
    life = with_segments(life, record, good, 0 if is_whole else max(min(start, _last_run(earlier)) - RECENT_ROWS, 0))

    state = checkpoint.state if checkpoint and earlier is not None else new_state(life, settings.health)
    if earlier is not None and start == len(life):
        return History(life, earlier, state.causes, state.raised_by)
    new: Life = life.between(start, len(life)) if start else life
    normal = [moment for moment in plan.marks.normal if not start or moment >= new.moments[0]]
    state, health = update_marked(state, new, settings.health, seed=settings.seed, normal=normal)
    whole = health if earlier is None else pd.concat([earlier, health], ignore_index=True)
    if keep:
        with suppress(Damaged):  # it is only ever a saving
            record.archive.write("health", health.assign(key=np.arange(start, len(life), dtype=float)), start)
            record.archive.folder.save(CHECKPOINT, Checkpoint(len(life), inputs(len(life)), _digest(whole), state))
    return History(life, whole, state.causes, state.raised_by)


def _archived_health(record: Record, checkpoint: Checkpoint) -> pd.DataFrame | None:
    """Unless another cycle, or one that died, has left other rows there."""
    with suppress(Damaged, FileNotFoundError):
        if (table := record.archive.read("health")) is not None:
            table = table.drop(columns="key").iloc[: checkpoint.rows]
            return table if _digest(table) == checkpoint.health else None
    return None


def _digest(health: pd.DataFrame) -> str:
    return digest(
        *(
            column.array.codes if column.dtype == "category" else np.nan_to_num(column.to_numpy())
            for _, column in health.items()
        )
    )


def _last_run(health: pd.DataFrame | None) -> int:
    """The newest row at which the machine ran."""
    return 0 if health is None else int(np.flatnonzero(~health["status"].isin(["stopped", "bad_data"]))[-1:].sum())
