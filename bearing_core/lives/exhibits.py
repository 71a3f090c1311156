"""The recordings that show best how a bearing is doing. What is measured on them is kept, so pages outlive them."""

from collections.abc import Callable
from contextlib import suppress

from bearing_core.domain.errors import BadSnapshot
from bearing_core.domain.life import History
from bearing_core.domain.snapshot import Denoising, Exhibit, Snapshot
from bearing_core.extractors.exhibits import exhibit_denoising, exhibit_recording
from bearing_core.lives.plans import LifePlan, reading_key
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.limits import read_listed
from bearing_core.recordings.waveforms import read_snapshot
from bearing_core.store.cache import EXHIBITS
from bearing_core.store.codec import Value, digest
from bearing_core.store.layout import Store, if_writable


def load_exhibits(store: Store, plan: LifePlan, history: History, fault: str | None) -> dict[str, Exhibit]:
    """By label: a healthy recording and the one that shows the fault best; with no alarm, only the newest."""
    found = {
        label: _load(store, plan, file, Exhibit, lambda snapshot: exhibit_recording(snapshot, plan.bearing))
        for label, file in _telling_files(plan, history, fault).items()
    }
    return {label: exhibit for label, exhibit in found.items() if exhibit}


def load_denoising(store: Store, plan: LifePlan, history: History, fault: str | None) -> tuple[str, Denoising] | None:
    """The last of those recordings' label, and its denoising."""
    if (recipe := plan.recipe) and (files := _telling_files(plan, history, fault)):
        label, file = files.popitem()
        if found := _load(store, plan, file, Denoising, lambda snapshot: exhibit_denoising(snapshot, recipe)):
            return label, found
    return None


def _telling_files(plan: LifePlan, history: History, fault: str | None) -> dict[str, SnapshotFile]:
    life, alarm = history.life, history.watch_row
    running = history.running
    if life.evidence is None or len(running) == 0:
        return {}
    rows = {"Newest": running[-1]}
    if alarm is not None:
        before, after = running[running < alarm], running[running >= alarm]
        ratios = life.evidence.get(f"{fault}_ratio")
        rows = {"Before the alarm": before[len(before) // 2]} if len(before) else {}
        rows["After the alarm"] = after[-1] if ratios is None else after[ratios.iloc[after].fillna(0).argmax()]
    files, numbers = {file.snapshot: file for file in plan.files}, life.clock["snapshot"].tolist()
    return {f"{label} (snapshot {numbers[row]})": files[numbers[row]] for label, row in rows.items()}


def _load(
    store: Store, plan: LifePlan, file: SnapshotFile, kind: type[Value], measure: Callable[[Snapshot], Value]
) -> Value | None:
    assert plan.recipe is not None and plan.bearing.sensor is not None
    key = digest(kind.__name__, reading_key(plan.bearing, plan.recipe), file.uri, file.version, file.conditions)
    if found := store.at(EXHIBITS).recall(f"{key}.npz", kind):
        return found
    with suppress(BadSnapshot):  # it may have changed or gone since its features were taken
        found = measure(read_snapshot(read_listed(file.uri, file.size), file, plan.bearing.sensor))
        with if_writable():
            store.at(EXHIBITS).save(f"{key}.npz", found)
    return found
