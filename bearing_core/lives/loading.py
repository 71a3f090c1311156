"""From the cache's blocks, or the rows of a trend table, to a life."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from bearing_core.domain.life import Life, Rejection, Segments
from bearing_core.extractors.denoised import DENOISED
from bearing_core.extractors.envelope import ENVELOPE
from bearing_core.extractors.extractor import Extractor
from bearing_core.extractors.imfs import IMFS
from bearing_core.extractors.levels import LEVELS, column_name
from bearing_core.lives.measuring import fill_block
from bearing_core.lives.plans import LifePlan
from bearing_core.recordings.dataset import SnapshotFile
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store

# A snapshot is cut short if it has under this share of the points that the few before it had.
WHOLE_SHARE, COMPARED_WITH = 0.9, 9


@dataclass(frozen=True)
class LoadedLife:
    """A life, and where its features came from."""

    life: Life
    computed: int
    """How many of its snapshots this run decomposed."""
    fingerprint: str
    """Of its content and its description, wherever the files lie."""


def load_life(store: Store, plan: LifePlan, *, run_id: str) -> LoadedLife:
    """A life with its bad snapshots set aside."""
    bearing = plan.bearing
    if (trend := plan.trend) is not None:
        life = Life(
            bearing,
            trend.clock,
            trend.values[list(trend.level_columns)],
            trend.values,
            rejected=trend.rejected,
            conditions=trend.conditions,
            velocity_columns=trend.velocity_columns,
        )
        return LoadedLife(life, 0, digest(bearing, trend.clock, trend.values, trend.conditions))

    assert bearing.sensor is not None
    blocks = [fill_block(store, plan, block, run_id=run_id) for block in range(len(plan.blocks))]
    files, problems = plan.files, [problem for block in blocks for problem in block.problems]
    readable = np.flatnonzero([problem is None for problem in problems])
    points = pd.Series([count for block in blocks for count in block.points], dtype=float)
    usual = points.rolling(COMPARED_WITH, min_periods=1).quantile(0.5, "lower").shift()
    # Test recordings are not a series, and may have any lengths.
    whole = ~(points < WHOLE_SHARE * usual).to_numpy() | (bearing.life == "none")
    for row in np.flatnonzero(~whole):
        problems[readable[row]] = f"cut short: {points[row]:,.0f} points, after files of {usual[row]:,.0f}"

    def of_whole_files(name: str) -> list[Any]:
        return list(compress((value for block in blocks for value in getattr(block, name)), whole))

    def measured(extractor: Extractor) -> Segments:
        counts = np.array([count for block in blocks for count in block.rows[extractor.name]], int)
        parts = [block.values[extractor.name] for block in blocks if block.keys]
        values = np.concatenate(parts or [np.empty((0, len(extractor.columns)))])
        kept = values if whole.all() else values[np.repeat(whole, counts)]
        return Segments(extractor.columns, kept, np.repeat(np.arange(whole.sum()), counts[whole]))

    long_segments, names = measured(DENOISED), bearing.sensor.names
    means = pd.DataFrame(long_segments.values, columns=DENOISED.columns, dtype=float).groupby(long_segments.rows).mean()
    levels = pd.DataFrame(
        measured(LEVELS).values.reshape(len(means), len(names) * len(LEVELS.columns)),
        columns=[column_name(quantity, name) for name in names for quantity in LEVELS.columns],
    )
    life = Life(
        bearing,
        clock=_clock([files[position] for position in readable[whole]]),
        levels=levels[[column_name("rms", name) for name in names]],
        features=pd.concat([means.reset_index(drop=True), levels], axis=1),
        long_segments=long_segments,
        imf_segments=measured(IMFS),
        evidence=pd.DataFrame(measured(ENVELOPE).values, columns=ENVELOPE.columns),
        rejected=_rejections(files, problems),
        conditions=pd.DataFrame(of_whole_files("conditions")),
        velocity_columns=tuple(column_name("velocity", name) for name in names if bearing.sensor.unit_stated),
    )
    computed = of_whole_files("decomposed_by").count(run_id)
    return LoadedLife(life, computed, digest(bearing, life.clock, life.conditions, of_whole_files("keys")))


def _clock(files: Sequence[SnapshotFile]) -> pd.DataFrame:
    listing = pd.DataFrame(files, columns=SnapshotFile._fields)
    clock = listing[["snapshot", "age_seconds"]].astype({"snapshot": int, "age_seconds": float})
    return clock.assign(time=listing["time"]) if listing["time"].any() else clock


def _rejections(files: Sequence[SnapshotFile], problems: Sequence[str | None]) -> tuple[Rejection, ...]:
    return tuple(Rejection(file.snapshot, file.uri, why) for file, why in zip(files, problems, strict=True) if why)
