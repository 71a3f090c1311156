"""From a dataset's listing, through the cache, to each bearing's life."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bearing_core import storage
from bearing_core.features.names import IMF_SEGMENT_COLUMNS, LONG_SEGMENT_COLUMNS
from bearing_core.features.settings import SHORT_POINTS, Recipe
from bearing_core.life import Life, Segments
from bearing_core.recordings.dataset import Bearing, Dataset, Rejection, SnapshotFile, Trend
from bearing_core.store.cache import BLOCKS, Block, BlockPlan, load_block, place_of, plan_blocks
from bearing_core.store.codec import digest
from bearing_core.store.layout import Store, if_writable

# A snapshot is cut short if it has under this share of the points that the few before it had.
WHOLE_SHARE, COMPARED_WITH = 0.9, 9


@dataclass(frozen=True)
class LifePlan:
    """All that a worker needs to load one life: blocks and their recipe, or rows of a trend table."""

    bearing: Bearing
    recipe: Recipe | None
    blocks: tuple[BlockPlan, ...]
    trend: Trend | None
    level_columns: tuple[str, ...]

    @property
    def files(self) -> list[SnapshotFile]:
        return [file for block in self.blocks for file in block.files]

    @property
    def overlap(self) -> int:
        """How many following short segments share points with each one."""
        return SHORT_POINTS // self.recipe.hop - 1 if self.recipe else 0


@dataclass(frozen=True)
class LoadedLife:
    """A life, and where its features came from."""

    life: Life
    computed: int
    """How many of its snapshots this run decomposed."""
    fingerprint: str
    """Of its content and its description, wherever the files lie."""


def plan_lives(dataset: Dataset, recipe: Recipe | None) -> list[LifePlan]:
    """One plan for each bearing. Nothing is read."""
    return [
        LifePlan(
            bearing,
            recipe,
            tuple(plan_blocks(bearing, dataset.files[bearing.id], recipe)) if recipe else (),
            dataset.trends.get(bearing.id),
            dataset.level_columns,
        )
        for bearing in dataset.bearings
    ]


def pending_blocks(store: Store, plans: Sequence[LifePlan]) -> list[tuple[int, int]]:
    """The blocks that the cache lacks, as (life, block) positions. Blocks that they supersede are dropped."""
    cached = set(store.at(BLOCKS).names())
    wanted = {block.name: (i, k) for i, plan in enumerate(plans) for k, block in enumerate(plan.blocks)}
    places = set(map(place_of, wanted))
    for name in cached - wanted.keys():
        if place_of(name) in places:
            with if_writable():
                storage.remove(store.at(BLOCKS).at(name).uri)
    return [position for name, position in wanted.items() if name not in cached]


def fill_block(store: Store, plan: LifePlan, block: int, *, run_id: str) -> Block:
    """One block of a life, computed if need be."""
    assert plan.recipe is not None
    return load_block(store, plan.blocks[block], plan.bearing, plan.recipe, run_id=run_id)


def load_life(store: Store, plan: LifePlan, *, run_id: str) -> LoadedLife:
    """A life with its bad snapshots set aside."""
    if (trend := plan.trend) is not None:
        levels = trend.values[list(plan.level_columns)]
        life = Life(plan.bearing, trend.clock, levels, trend.values, rejected=trend.rejected)
        return LoadedLife(life, 0, digest(plan.bearing, trend.clock, trend.values))

    blocks = [fill_block(store, plan, block, run_id=run_id) for block in range(len(plan.blocks))]
    files, problems = plan.files, [problem for block in blocks for problem in block.problems]
    readable = np.flatnonzero([problem is None for problem in problems])
    blocks = [block for block in blocks if len(block.entries)]
    if not blocks:
        return LoadedLife(_empty_life(plan, _rejections(files, problems)), 0, digest(plan.bearing))

    entries = pd.concat([block.entries for block in blocks], ignore_index=True)
    usual = entries["points"].rolling(COMPARED_WITH, min_periods=1).quantile(0.5, "lower").shift()
    # Test recordings are not a series, and may have any lengths.
    whole = ~(entries["points"] < WHOLE_SHARE * usual).to_numpy() | (plan.bearing.life == "none")
    for row in np.flatnonzero(~whole):
        problems[readable[row]] = f"cut short: {entries['points'][row]:,} points, after files of {usual[row]:,.0f}"

    def table(name: str) -> pd.DataFrame:
        return pd.concat([getattr(block, name) for block in blocks])[whole].reset_index(drop=True)

    def segments(name: str, columns: tuple[str, ...]) -> Segments:
        counts = entries[name].to_numpy()
        values = np.concatenate([getattr(block, name) for block in blocks])
        kept = values if whole.all() else values[np.repeat(whole, counts)]
        return Segments(columns, kept, np.repeat(np.arange(whole.sum()), counts[whole]))

    long_segments = segments("long_segments", LONG_SEGMENT_COLUMNS)
    means = (
        pd.DataFrame(long_segments.values, columns=long_segments.names, dtype=float).groupby(long_segments.rows).mean()
    )
    life = Life(
        plan.bearing,
        clock=_clock([files[position] for position in readable[whole]]),
        levels=table("levels"),
        features=means.reset_index(drop=True),
        long_segments=long_segments,
        imf_segments=segments("imf_segments", IMF_SEGMENT_COLUMNS),
        evidence=table("evidence"),
        rejected=_rejections(files, problems),
    )
    computed = int((entries["computed_by"][whole] == run_id).sum())
    return LoadedLife(life, computed, digest(plan.bearing, life.clock, entries["key"][whole].tolist()))


def _clock(files: Sequence[SnapshotFile]) -> pd.DataFrame:
    listing = pd.DataFrame(files, columns=SnapshotFile._fields)
    clock = listing[["snapshot", "age_seconds"]].astype({"snapshot": int, "age_seconds": float})
    return clock.assign(time=listing["time"]) if listing["time"].any() else clock


def _rejections(files: Sequence[SnapshotFile], problems: Sequence[str | None]) -> tuple[Rejection, ...]:
    return tuple(Rejection(file.snapshot, file.uri, why) for file, why in zip(files, problems, strict=True) if why)


def _empty_life(plan: LifePlan, rejected: tuple[Rejection, ...]) -> Life:
    levels, features = (
        pd.DataFrame(columns=["level_1"], dtype=float),
        pd.DataFrame(columns=LONG_SEGMENT_COLUMNS, dtype=float),
    )
    return Life(plan.bearing, _clock([]), levels, features, rejected=rejected)
