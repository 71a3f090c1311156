"""A row for each snapshot that is present, good or bad, in the form in which it is archived.

key                  what orders it: microseconds since 1970, or else its number
snapshot, age_seconds, time
source, problem      where it came from, and why it is set aside, if it is
value:*              a table's columns, or each channel's levels, the means of paper A's features, and plug-ins'
condition:*          `rpm` and each load
evidence:*, points, version, decomposed_by   of waveforms alone. `version` changes with the file and how it is read
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from bearing_core.domain.life import microseconds
from bearing_core.extractors.catalogue import extras_of
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.envelope import ENVELOPE
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.imfs import IMFS
from bearing_core.extractors.levels import LEVELS, column_name
from bearing_core.lives.measuring import fill_block, measure_files
from bearing_core.lives.plans import LifePlan, reading_key
from bearing_core.recordings.dataset import SnapshotFile, Trend
from bearing_core.store.cache import Block
from bearing_core.store.layout import Store

VALUE, CONDITION, EVIDENCE = "value:", "condition:", "evidence:"
SEGMENTED = (DENOISED, IMFS)


class Present(NamedTuple):
    rows: pd.DataFrame
    segments: dict[str, pd.DataFrame]
    """By extractor, for the files that were not archived yet: `key` and its columns, a row a segment."""


def table_rows(trend: Trend) -> Present:
    columns = {"key": trend.keys, **trend.clock, "source": "", "problem": ""}
    columns |= {VALUE + name: values for name, values in trend.values.items()}
    columns |= {CONDITION + name: values for name, values in trend.conditions.items()}
    rows = pd.DataFrame(columns, copy=False)
    placed = [
        (key, *vars(each).values()) for key, each in zip(trend.rejected_keys, trend.rejected, strict=True) if key == key
    ]
    if placed:
        bad = pd.DataFrame(placed, columns=["key", "snapshot", "source", "problem"])
        rows = pd.concat([rows, bad], ignore_index=True).sort_values("key", kind="stable", ignore_index=True)
    return Present(rows, {})


def file_rows(store: Store, plan: LifePlan, archived: pd.DataFrame | None, *, run_id: str) -> Present:
    """Only the files that are not in `archived` as they now are get measured, or read from the cache."""
    assert plan.recipe is not None and plan.bearing.sensor is not None
    files, reading = plan.files, reading_key(plan.bearing, plan.recipe)[:12]
    listing = pd.DataFrame(files, columns=SnapshotFile._fields).astype({"snapshot": int, "age_seconds": float})
    clock = listing[["snapshot", "age_seconds", *(["time"] if listing["time"].any() else [])]]
    clock = clock.assign(key=file_keys(files), source=listing["uri"])
    clock["version"] = pd.array([f"{reading} {file.version} {file.conditions or ''}" for file in files], "str")
    known = (
        clock[:0]
        if archived is None
        else clock.merge(archived.drop(columns=clock.columns.drop(["key", "version"]), errors="ignore"))
    )
    is_new = ~clock["key"].isin(known["key"]).to_numpy()

    blocks, start = [], 0
    for position, block in enumerate(plan.blocks):
        wanted = list(compress(block.files, is_new[start : (start := start + len(block.files))]))
        if len(wanted) == len(block.files):
            blocks.append(fill_block(store, plan, position, run_id=run_id))
        elif wanted:
            blocks.append(measure_files(store, plan, wanted, run_id=run_id))
    new, segments = _measured(
        clock[is_new].reset_index(drop=True), blocks, plan.bearing.sensor.names, extras_of(plan.recipe)
    )
    rows = pd.concat([new, known], ignore_index=True) if len(known) else new
    return Present(rows.sort_values("key", kind="stable", ignore_index=True), segments)


def file_keys(files: Sequence[SnapshotFile]) -> np.ndarray:
    if files and files[0].time:
        return microseconds(pd.Series([file.time for file in files])).astype(float)
    return np.array([file.snapshot for file in files], float)


def _measured(
    clock: pd.DataFrame, blocks: Sequence[Block], channels: Sequence[str], extras: Sequence[Extractor]
) -> Present:
    def joined(field: str) -> list[object]:
        return [value for block in blocks for value in getattr(block, field)]

    def values(extractor: Extractor) -> np.ndarray:
        parts = [block.values[extractor.name] for block in blocks if block.points]
        return np.concatenate(parts or [np.empty((0, len(extractor.columns)), np.float32)])

    rows = clock.assign(problem=pd.array(joined("problems"), "str"))
    rows.loc[np.array(joined("is_passing"), bool), "version"] = ""
    good = np.flatnonzero(rows["problem"] == "")
    segments = {}
    for extractor in SEGMENTED:
        counts = np.array([count for block in blocks for count in block.rows[extractor.name]], int)
        table = pd.DataFrame(values(extractor), columns=extractor.columns, copy=False)
        segments[extractor.name] = table.assign(key=rows["key"].to_numpy()[good].repeat(counts))
    names = [column_name(quantity, channel) for channel in channels for quantity in LEVELS.columns]
    parts = [
        pd.DataFrame(
            {"points": np.array(joined("points"), float), "decomposed_by": pd.array(joined("decomposed_by"), "str")}
        ),
        segments[DENOISED.name].astype(float).groupby("key").mean().add_prefix(VALUE),
        pd.DataFrame(values(LEVELS).reshape(len(good), len(names)), columns=names, dtype=float).add_prefix(VALUE),
        *(pd.DataFrame(values(each), columns=each.columns, dtype=float).add_prefix(VALUE) for each in extras),
        pd.DataFrame(values(ENVELOPE), columns=ENVELOPE.columns, dtype=float).add_prefix(EVIDENCE),
        pd.DataFrame(joined("conditions"), dtype=float).add_prefix(CONDITION),
    ]
    return Present(pd.concat([rows, *(part.set_axis(good) for part in parts)], axis=1), segments)
