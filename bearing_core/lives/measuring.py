"""Running the extractors on whatever the cache lacks."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from bearing_core import filesystem
from bearing_core.domain.errors import BadSnapshot, Unreadable
from bearing_core.extractors.catalogue import extractors_for
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.imfs import IMFS
from bearing_core.lives.plans import LifePlan, place_of
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.limits import read_listed
from bearing_core.recordings.waveforms import read_snapshot
from bearing_core.store import format_1
from bearing_core.store.cache import BLOCKS, Block, Entry, Measurement, entry_name
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store, if_writable

# Each thread holds one recording and its scratch space.
MOST_THREADS = 8


class _Measured(NamedTuple):
    """One file's part of a block."""

    points: int
    conditions: dict[str, float]
    by_extractor: dict[str, Measurement]


def pending_blocks(store: Store, plans: Sequence[LifePlan]) -> list[tuple[int, int]]:
    """The blocks that the cache lacks, as (life, block) positions. Blocks that they supersede are dropped."""
    cached = set(store.at(BLOCKS).names())
    wanted = {block.name: (i, k) for i, plan in enumerate(plans) for k, block in enumerate(plan.blocks)}
    places = set(map(place_of, wanted))
    for name in cached - wanted.keys():
        if place_of(name) in places:
            with if_writable():
                filesystem.remove(store.at(BLOCKS).at(name).uri)
    return [position for name, position in wanted.items() if name not in cached]


def unarchived(store: Store, plans: Sequence[LifePlan]) -> list[LifePlan]:
    """The plans of waveforms that the monitor has not seen. The others have few files left to measure."""
    archived = {
        folder: set(store.at(folder).names())
        for folder in {plan.archive.rpartition("/")[0] for plan in plans if plan.blocks}
    }
    return [
        plan for plan in plans if plan.blocks and (place := plan.archive.rpartition("/"))[2] not in archived[place[0]]
    ]


def decompose(store: Store, plans: Sequence[LifePlan], *, run_id: str, workers: int | None) -> None:
    """Bring new bearings' blocks into the cache, in threads, since the kernels release the GIL."""
    if plans := unarchived(store, plans):
        with ThreadPoolExecutor(thread_count(workers)) as pool:
            for _ in pool.map(
                lambda at: len(fill_block(store, plans[at[0]], at[1], run_id=run_id).points),
                pending_blocks(store, plans),
            ):
                pass


def thread_count(workers: int | None) -> int:
    return workers or min(os.cpu_count() or 1, MOST_THREADS)


def fill_block(store: Store, plan: LifePlan, position: int, *, run_id: str) -> Block:
    """One block of a life. Whatever is absent or damaged is computed, and marked with `run_id`."""
    name = plan.blocks[position].name
    if block := store.at(BLOCKS).recall(name, Block):
        return block
    block = measure_files(store, plan, plan.blocks[position].files, run_id=run_id)
    if not any(block.is_passing):
        with if_writable():
            store.at(BLOCKS).save(name, block)
    return block


def measure_files(store: Store, plan: LifePlan, files: Sequence[SnapshotFile], *, run_id: str) -> Block:
    """Read these files, and run each extractor that has no cached answer for them."""
    measured: list[_Measured] = []
    problems: list[BadSnapshot | None] = []
    old_cache = format_1.has_old_cache(store)
    for file in files:
        try:
            measured.append(_measure(store, file, plan, run_id, old_cache=old_cache))
            problems.append(None)
        except BadSnapshot as error:
            problems.append(type(error)(str(error).removeprefix(f"{file.uri}: ")))
    assert plan.recipe is not None
    return _as_block(measured, problems, extractors_for(plan.recipe))


def _measure(store: Store, file: SnapshotFile, plan: LifePlan, run_id: str, *, old_cache: bool) -> _Measured:
    bearing, recipe = plan.bearing, plan.recipe
    assert bearing.sensor is not None and recipe is not None
    content = read_listed(file.uri, file.size)
    snapshot = read_snapshot(content, file, bearing.sensor)
    old = format_1.recall_decomposition(store, content, file.uri, bearing, recipe) if old_cache else None
    del content  # a long recording's text is many times its numbers

    portable, name = recipe.on_any_device(), entry_name(digest(snapshot.main))
    extractors = extractors_for(recipe)
    keys = {
        each.name: digest(each.name, each.version, each.arguments(snapshot, bearing, portable)) for each in extractors
    }
    stored = (store.recall(name, Entry) or Entry({})).measurements
    known = dict(stored)
    # An equal level shows that the file was read the same way then.
    if old and old.levels[0] == snapshot.main.std(dtype=np.float64):
        known.setdefault(keys[DENOISED.name], Measurement(old.long_segments, old.computed_by))
        known.setdefault(keys[IMFS.name], Measurement(old.imf_segments, old.computed_by))
    for extractor in extractors:
        if keys[extractor.name] not in known:
            known[keys[extractor.name]] = Measurement(extractor(snapshot, bearing, recipe), run_id)
    if len(known) > len(stored):
        with if_writable():
            store.save(name, Entry(known))
    conditions = ({} if snapshot.rpm is None else {"rpm": snapshot.rpm}) | snapshot.load
    return _Measured(len(snapshot.main), conditions, {each: known[key] for each, key in keys.items()})


def _as_block(
    measured: Sequence[_Measured], problems: Sequence[BadSnapshot | None], extractors: Sequence[Extractor]
) -> Block:
    parts = {each.name: [file.by_extractor[each.name].values for file in measured] for each in extractors}
    return Block(
        problems=tuple(str(problem or "") for problem in problems),
        is_passing=tuple(isinstance(problem, Unreadable) for problem in problems),
        decomposed_by=tuple(file.by_extractor[IMFS.name].computed_by for file in measured),
        points=tuple(file.points for file in measured),
        conditions=tuple(file.conditions for file in measured),
        values={name: np.concatenate(arrays) for name, arrays in parts.items() if arrays},
        rows={name: tuple(map(len, arrays)) for name, arrays in parts.items()},
    )
