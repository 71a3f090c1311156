"""The recordings that show best how a bearing is doing. What is measured on them is kept, so pages outlive them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bearing_core.domain.durations import when
from bearing_core.domain.errors import BadSnapshot
from bearing_core.domain.life import History
from bearing_core.domain.snapshot import Denoising, Exhibit, Snapshot
from bearing_core.extractors.exhibits import exhibit_denoising, exhibit_recording
from bearing_core.lives.plans import LifePlan, reading_key
from bearing_core.lives.rows import file_keys
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.limits import read_listed
from bearing_core.recordings.waveforms import read_snapshot
from bearing_core.store.cache import EXHIBITS
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store, if_writable

HEALTHY, CLEAREST, NEWEST = "Healthy", "Clearest", "Newest"


@dataclass(frozen=True)
class Kept:
    """An exhibit, and which file it shows."""

    moment: int
    source: str
    label: str
    exhibit: Exhibit


@dataclass(frozen=True)
class Gallery:
    """One life's exhibits, by role. So however many cycles run, each life keeps three at most."""

    kept: dict[str, Kept]


def load_exhibits(store: Store, plan: LifePlan, history: History, fault: str | None) -> dict[str, Exhibit]:
    """By label, oldest first: the newest recording and, in an episode, a healthy one and the clearest."""
    if not (rows := _telling_rows(history, fault)):
        return {}
    name, moments, clock = (
        f"{digest(plan.archive, plan.marks.after, plan.marks.until)}.npz",
        history.life.moments,
        history.life.clock,
    )
    before, kept = (store.at(EXHIBITS).recall(name, Gallery) or Gallery({})).kept, {}
    for role, row in rows.items():
        source = _source(plan, moments[row])
        same = [each for each in before.values() if each.moment == moments[row] and source in (None, each.source)]
        label = when(clock["time"][row] if "time" in clock else None, clock["snapshot"][row])
        if same:
            kept[role] = same[0]
        elif source and (snapshot := _read(plan, moments[row])):
            kept[role] = Kept(int(moments[row]), source, label, exhibit_recording(snapshot, plan.bearing))
        elif stand_ins := [
            each for each in before.values() if each.moment <= moments[-1] and _can_stand_in(each, role, history)
        ]:
            kept[role] = max(stand_ins, key=lambda each: each.moment)
    if {role: each.source for role, each in kept.items()} != {role: each.source for role, each in before.items()}:
        with if_writable():
            store.at(EXHIBITS).save(name, Gallery(kept))
    distinct = {each.moment: (f"{role} ({each.label})", each.exhibit) for role, each in kept.items()}
    return dict(distinct[moment] for moment in sorted(distinct))


def load_denoising(store: Store, plan: LifePlan, history: History) -> Denoising | None:
    """Paper A's method at work on the newest running snapshot."""
    moment = history.life.moments[history.running[-1:]]
    if plan.recipe is None or not len(moment) or not (source := _source(plan, moment[0])):
        return None
    found = store.at(EXHIBITS).recall(f"{source}.npz", Denoising)
    if found is None and (snapshot := _read(plan, moment[0])):
        found = exhibit_denoising(snapshot, plan.recipe)
        with if_writable():
            store.at(EXHIBITS).save(f"{source}.npz", found)
    return found


def _telling_rows(history: History, fault: str | None) -> dict[str, int]:
    life, onset, running = history.life, history.watch_row, history.running
    if life.evidence is None or len(running) == 0:
        return {}
    rows: dict[str, int] = {}
    if onset is not None:
        before, after = running[running < onset], running[running >= onset]
        rows |= {HEALTHY: before[len(before) // 2]} if len(before) else {}
        if (ratios := life.evidence.get(f"{fault}_ratio")) is not None and len(after):
            rows[CLEAREST] = after[ratios.iloc[after].fillna(0).argmax()]
    return rows | {NEWEST: running[-1]}


def _can_stand_in(kept: Kept, role: str, history: History) -> bool:
    """For a recording that has gone: one from the same side of the onset."""
    onset = history.watch_row
    return onset is None or (kept.moment < history.life.moments[onset]) == (role == HEALTHY)


def _file(plan: LifePlan, moment: int) -> SnapshotFile | None:
    files = plan.files
    return next((files[row] for row in np.flatnonzero(file_keys(files) == moment)), None)


def _source(plan: LifePlan, moment: int) -> str | None:
    """Changes with the file and with how it is read. None if it is gone."""
    assert plan.recipe is not None
    file = _file(plan, moment)
    return (
        None
        if file is None
        else digest(reading_key(plan.bearing, plan.recipe), file.uri, file.version, file.conditions)
    )


def _read(plan: LifePlan, moment: int) -> Snapshot | None:
    file, sensor = _file(plan, moment), plan.bearing.sensor
    assert file is not None and sensor is not None
    with suppress(BadSnapshot):  # it may have changed or gone since its features were taken
        return read_snapshot(read_listed(file.uri, file.size), file, sensor)
    return None
