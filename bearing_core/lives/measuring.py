"""Running the extractors on whatever the cache lacks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_core import filesystem
from bearing_core.domain.errors import BadSnapshot, Unreadable
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.imfs import IMFS
from bearing_core.lives.plans import EXTRACTORS, LifePlan, place_of
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.recordings.limits import read_listed
from bearing_core.recordings.waveforms import read_snapshot
from bearing_core.store import format_1
from bearing_core.store.cache import BLOCKS, Block, Entry, Measurement, entry_name
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store, if_writable


class _Measured(NamedTuple):
    """One file's part of a block."""

    key: str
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


def fill_block(store: Store, plan: LifePlan, position: int, *, run_id: str) -> Block:
    """One block of a life. Whatever is absent or damaged is computed, and marked with `run_id`."""
    name = plan.blocks[position].name
    if block := store.at(BLOCKS).recall(name, Block):
        return block
    measured: list[_Measured] = []
    problems: list[str | None] = []
    lasting, old_cache = True, format_1.has_old_cache(store)
    for file in plan.blocks[position].files:
        try:
            measured.append(_measure(store, file, plan, run_id, old_cache=old_cache))
            problems.append(None)
        except BadSnapshot as error:
            problems.append(str(error).removeprefix(f"{file.uri}: "))
            lasting &= not isinstance(error, Unreadable)
    block = _as_block(measured, problems)
    if lasting:
        with if_writable():
            store.at(BLOCKS).save(name, block)
    return block


def _measure(store: Store, file: SnapshotFile, plan: LifePlan, run_id: str, *, old_cache: bool) -> _Measured:
    bearing, recipe = plan.bearing, plan.recipe
    assert bearing.sensor is not None and recipe is not None
    content = read_listed(file.uri, file.size)
    snapshot = read_snapshot(content, file, bearing.sensor)
    old = format_1.recall_decomposition(store, content, file.uri, bearing, recipe) if old_cache else None
    del content  # a long recording's text is many times its numbers

    portable, name = recipe.on_any_device(), entry_name(digest(snapshot.main))
    keys = {
        each.name: digest(each.name, each.version, each.arguments(snapshot, bearing, portable)) for each in EXTRACTORS
    }
    stored = (store.recall(name, Entry) or Entry({})).measurements
    known = dict(stored)
    # An equal level shows that the file was read the same way then.
    if old and old.levels[0] == snapshot.main.std(dtype=np.float64):
        known.setdefault(keys[DENOISED.name], Measurement(old.long_segments, old.computed_by))
        known.setdefault(keys[IMFS.name], Measurement(old.imf_segments, old.computed_by))
    for extractor in EXTRACTORS:
        if keys[extractor.name] not in known:
            known[keys[extractor.name]] = Measurement(extractor(snapshot, bearing, recipe), run_id)
    if len(known) > len(stored):
        with if_writable():
            store.save(name, Entry(known))
    conditions = ({} if snapshot.rpm is None else {"rpm": snapshot.rpm}) | snapshot.load
    return _Measured(digest(keys), len(snapshot.main), conditions, {each: known[key] for each, key in keys.items()})


def _as_block(measured: Sequence[_Measured], problems: Sequence[str | None]) -> Block:
    parts = {each.name: [file.by_extractor[each.name].values for file in measured] for each in EXTRACTORS}
    return Block(
        problems=tuple(problems),
        keys=tuple(file.key for file in measured),
        decomposed_by=tuple(file.by_extractor[IMFS.name].computed_by for file in measured),
        points=tuple(file.points for file in measured),
        conditions=tuple(file.conditions for file in measured),
        values={name: np.concatenate(arrays) for name, arrays in parts.items() if arrays},
        rows={name: tuple(map(len, arrays)) for name, arrays in parts.items()},
    )
