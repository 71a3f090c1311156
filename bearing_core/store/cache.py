"""The feature cache, in two levels.

A snapshot's entry is keyed by the file's content and the recipe, so a file is decomposed once,
wherever it moves. A block gathers the entries of consecutive files and is keyed by their listing,
so an unchanged life is read back in a few requests, without opening a recording.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import xxhash

from bearing_core.errors import BadSnapshot, Unreadable
from bearing_core.features.settings import Recipe
from bearing_core.recordings.dataset import Bearing, SnapshotFile
from bearing_core.recordings.files import read_listed
from bearing_core.recordings.waveforms import read_waveform
from bearing_core.store.codec import digest, to_parts
from bearing_core.store.layout import Store, if_writable

BLOCKS = "cache/blocks"
# A block is a few seconds of work.
BLOCK_POINTS, BLOCK_FILES = 2**20, 256
BYTES_PER_POINT = {".npy": 4, ".wav": 2, ".mat": 8, ".parquet": 4}
TEXT_BYTES_PER_POINT = 16


@dataclass(frozen=True)
class BlockPlan:
    """Consecutive files of one bearing, and the name of their block."""

    name: str
    files: tuple[SnapshotFile, ...]
    points: int
    """About how many they hold."""


@dataclass(frozen=True)
class Entry:
    """One snapshot's features."""

    key: str
    computed_by: str
    points: int
    levels: np.ndarray
    long_segments: np.ndarray
    imf_segments: np.ndarray
    evidence: dict[str, float]


@dataclass(frozen=True)
class Block:
    """The entries of a block's good files, column by column."""

    problems: tuple[str | None, ...]
    """For every file, why it cannot be used."""
    entries: pd.DataFrame
    """`key`, `computed_by`, `points`, and how many `long_segments` and `imf_segments` each has."""
    levels: pd.DataFrame
    evidence: pd.DataFrame
    long_segments: np.ndarray
    imf_segments: np.ndarray


def plan_blocks(bearing: Bearing, files: Sequence[SnapshotFile], recipe: Recipe) -> Iterator[BlockPlan]:
    """Cut a life into blocks, from its start, so that a new snapshot changes only the last."""
    reading = _reading_key(bearing, recipe)
    start = points = 0
    for end, file in enumerate(files, 1):
        points += (bearing.sensor and bearing.sensor.points) or _likely_points(file)
        if points >= BLOCK_POINTS or end - start == BLOCK_FILES or end == len(files):
            members = tuple(files[start:end])
            listing = digest([(member.uri, member.version) for member in members])
            yield BlockPlan(f"{digest(reading, members[0].uri)}-{listing}.npz", members, points)
            start, points = end, 0


def place_of(name: str) -> str:
    """What a block shares with those that it supersedes: the recipe and the first file."""
    return name.partition("-")[0]


def load_block(store: Store, plan: BlockPlan, bearing: Bearing, recipe: Recipe, *, run_id: str) -> Block:
    """A block's features. Whatever is absent or damaged is computed, and marked with `run_id`."""
    if block := store.at(BLOCKS).recall(plan.name, Block):
        return block
    entries: list[Entry] = []
    problems: list[str | None] = []
    reading, lasting = _reading_key(bearing, recipe), True
    for file in plan.files:
        try:
            entries.append(_load_entry(store, file, bearing, recipe, reading, run_id))
            problems.append(None)
        except BadSnapshot as error:
            problems.append(str(error).removeprefix(f"{file.uri}: "))
            lasting &= not isinstance(error, Unreadable)
    block = _as_block(entries, problems)
    if lasting:
        with if_writable():
            store.at(BLOCKS).save(plan.name, block)
    return block


def _load_entry(store: Store, file: SnapshotFile, bearing: Bearing, recipe: Recipe, reading: str, run_id: str) -> Entry:
    content = read_listed(file.uri, file.size)
    key = digest(reading, xxhash.xxh3_128_hexdigest(content), PurePosixPath(file.uri).suffix.lower())
    name = f"cache/snapshots/{key[:2]}/{key}.npz"
    if entry := store.recall(name, Entry):
        return entry
    # The kernels load only when there is something to decompose.
    from bearing_core.features.snapshot import measure_snapshot

    assert bearing.sensor is not None
    waveform = read_waveform(content, file.uri, bearing.sensor)
    del content  # a long recording's text is many times its numbers
    entry = Entry(key, run_id, **vars(measure_snapshot(waveform, bearing, recipe)))
    with if_writable():
        store.save(name, entry)
    return entry


def _as_block(entries: Sequence[Entry], problems: Sequence[str | None]) -> Block:
    rows = [(e.key, e.computed_by, e.points, len(e.long_segments), len(e.imf_segments)) for e in entries]
    return Block(
        problems=tuple(problems),
        entries=pd.DataFrame(rows, columns=["key", "computed_by", "points", "long_segments", "imf_segments"]),
        levels=pd.DataFrame([entry.levels for entry in entries]).rename(columns=lambda n: f"level_{n + 1}"),
        evidence=pd.DataFrame([entry.evidence for entry in entries]),
        long_segments=np.concatenate([entry.long_segments for entry in entries] or [np.empty(0)]),
        imf_segments=np.concatenate([entry.imf_segments for entry in entries] or [np.empty(0)]),
    )


def _reading_key(bearing: Bearing, recipe: Recipe) -> str:
    reading = (recipe.on_any_device(), bearing.sensor, bearing.rpm, bearing.geometry)
    return digest(json.loads(to_parts(reading)[0], parse_int=float))  # 2100 rpm and 2100.0 are one key


def _likely_points(file: SnapshotFile) -> int:
    suffix = file.uri[file.uri.rfind(".") :].lower()
    return file.size // BYTES_PER_POINT.get(suffix, TEXT_BYTES_PER_POINT) + 1
